package dev.restmapper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.SocketFactory;

/**
 * A loopback load balancer that takes turns among API servers. Clients speak plain HTTP/1.1 to it,
 * and send only GET requests. Like common balancers, it passes over a server that refuses to
 * connect.
 */
public final class Balancer implements AutoCloseable {
  /** When the next server gets its turn. */
  public enum Turn {
    BY_CONNECTION,
    BY_REQUEST
  }

  private final List<KubeApiServer> servers;
  private final Turn turn;
  private final SocketFactory tls;
  private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool(FaultProxy.DAEMONS);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Set<KubeApiServer> unhealthy = ConcurrentHashMap.newKeySet();
  private final AtomicInteger turns = new AtomicInteger();
  private volatile KubeApiServer only;

  /** With a health check, a server gets no new turn while it fails {@code /readyz}. */
  public Balancer(List<KubeApiServer> servers, Turn turn, boolean healthCheck)
      throws IOException, GeneralSecurityException {
    this.servers = servers;
    this.turn = turn;
    tls = SSLUtils.sslContext(servers.get(0).config("admin").build()).getSocketFactory();
    if (healthCheck) {
      servers.forEach(server -> inBackground(() -> checkHealth(server)));
    }
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            sockets.add(client);
            inBackground(new Connection(client)::route);
          }
        });
  }

  /** Sends each new request to one server, or takes turns again for null. */
  public void sendAllTo(KubeApiServer server) {
    only = server;
  }

  public int port() {
    return listener.getLocalPort();
  }

  public String url() {
    return "http://127.0.0.1:" + port();
  }

  /** A task ends when one of its sockets closes, which is no error. */
  private void inBackground(Callable<Void> task) {
    var unused = threads.submit(task);
  }

  private Void checkHealth(KubeApiServer server) throws InterruptedException {
    try (var probe = Clients.of(server.config("admin").withRequestRetryBackoffLimit(0))) {
      while (true) {
        try {
          probe.raw("/readyz");
          unhealthy.remove(server);
        } catch (KubernetesClientException notReady) {
          unhealthy.add(server);
        }
        Thread.sleep(500);
      }
    }
  }

  /** One client's connection. It has one request open at a time, so replies cannot get mixed. */
  private final class Connection {
    private final Socket client;
    private final Map<KubeApiServer, Socket> open = new ConcurrentHashMap<>();
    private volatile Socket current;

    Connection(Socket client) {
      this.client = client;
    }

    Void route() throws IOException {
      try {
        client.setTcpNoDelay(true);
        InputStream in = client.getInputStream();
        byte[] buffer = new byte[16384];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
          if (current == null
              || ((turn == Turn.BY_REQUEST || only != null)
                  && new String(buffer, 0, 5, UTF_8).equals("GET /"))) {
            current = nextServer();
          }
          current.getOutputStream().write(buffer, 0, count);
        }
        return null;
      } finally {
        drop(client);
        open.values().forEach(Balancer.this::drop);
      }
    }

    private Socket nextServer() throws IOException {
      for (int i = 0; i < 2 * servers.size(); i++) {
        KubeApiServer server =
            requireNonNullElse(only, servers.get(turns.getAndIncrement() % servers.size()));
        Socket socket =
            unhealthy.contains(server) ? null : open.computeIfAbsent(server, this::connect);
        if (socket != null) {
          return socket;
        }
      }
      throw new IOException("No server is up");
    }

    private Socket connect(KubeApiServer server) {
      try {
        Socket socket = tls.createSocket(InetAddress.getLoopbackAddress(), server.port());
        socket.setTcpNoDelay(true);
        sockets.add(socket);
        inBackground(() -> relay(server, socket));
        return socket;
      } catch (IOException refused) {
        return null;
      }
    }

    private Void relay(KubeApiServer server, Socket socket) throws IOException {
      try {
        socket.getInputStream().transferTo(client.getOutputStream());
        return null;
      } finally {
        open.remove(server, socket);
        drop(socket);
        if (socket.equals(current)) {
          drop(client);
        }
      }
    }
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    FaultProxy.closeQuietly(socket);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    sockets.forEach(this::drop);
  }
}
