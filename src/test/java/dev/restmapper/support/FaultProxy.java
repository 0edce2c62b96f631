package dev.restmapper.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A loopback TCP proxy that counts bytes, drops connections, and can lag or make requests fail. */
public final class FaultProxy implements AutoCloseable {
  static final ThreadFactory DAEMONS =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("proxy-%d").build();

  private final ServerSocket listener;
  private final int target;
  private final ExecutorService threads = Executors.newCachedThreadPool(DAEMONS);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesFromServer = new AtomicLong();
  private final Set<Socket> silent = ConcurrentHashMap.newKeySet();
  private volatile boolean refusing;
  private volatile boolean allSilent;

  private volatile Duration lag = Duration.ZERO;
  private volatile RateLimiter bandwidth;
  private volatile double faultRate;
  private final Random random = new Random(5);

  /** Passes bytes through as they are. {@link #setFaultRate} needs them to be plain HTTP. */
  public FaultProxy(int target) {
    this.target = target;
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    threads.execute(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public long bytesFromServer() {
    return bytesFromServer.get();
  }

  /** Drops every connection, and new ones too until this is called with false. */
  public void refuse(boolean refuse) {
    refusing = refuse;
    if (refuse) {
      sockets.forEach(this::drop);
    }
  }

  /** From now on the open connections carry nothing, though neither end is told. */
  public void silenceConnections() {
    silent.addAll(sockets);
  }

  /** The same, for new connections too. */
  public void silenceEverything() {
    allSilent = true;
  }

  private boolean isSilent(Socket socket) {
    return allSilent || silent.contains(socket);
  }

  private void accept() {
    while (!listener.isClosed()) {
      Socket client = null;
      try {
        client = listener.accept();
        sockets.add(client);
        if (refusing) {
          drop(client);
          continue;
        }
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
        sockets.add(server);
        pipe(client, server, new AtomicLong(), () -> Duration.ZERO);
        pipe(server, client, bytesFromServer, () -> lag);
      } catch (IOException | RejectedExecutionException e) {
        if (client != null) {
          drop(client);
        }
      }
    }
  }

  private void pipe(Socket from, Socket to, AtomicLong counter, Supplier<Duration> delay) {
    threads.execute(
        () -> {
          ExecutorService writer = Executors.newSingleThreadExecutor(DAEMONS);
          byte[] buffer = new byte[16384];
          try {
            to.setTcpNoDelay(true);
            for (int count = from.getInputStream().read(buffer);
                count >= 0;
                count = from.getInputStream().read(buffer)) {
              counter.addAndGet(count);
              if (bandwidth != null) {
                bandwidth.acquire(count);
              }
              if (new String(buffer, 0, 5, UTF_8).equals("GET /")
                  && random.nextDouble() < faultRate
                  && !misbehave(from)) {
                return;
              }
              byte[] bytes = Arrays.copyOf(buffer, count);
              long due = System.nanoTime() + delay.get().toNanos();
              writer.execute(() -> writeAt(due, bytes, to));
            }
          } catch (IOException dropped) {
            // Either end going away ends both.
          } finally {
            drop(from);
            if (!isSilent(to)) {
              writer.execute(() -> drop(to));
            }
            writer.shutdown();
          }
        });
  }

  private void writeAt(long due, byte[] bytes, Socket to) {
    Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(due - System.nanoTime()));
    try {
      if (!isSilent(to)) {
        to.getOutputStream().write(bytes);
      }
    } catch (IOException dropped) {
      drop(to);
    }
  }

  /** Makes all that the server sends arrive this much later. */
  public void setLag(Duration lag) {
    this.lag = lag;
  }

  /** Limits all connections together. What is saved up in a pause is at most a second's worth. */
  public void setBytesPerSecond(int bytes) {
    bandwidth = RateLimiter.create(bytes);
  }

  /** Makes this share of GET requests meet a delay, a reset, a 429 or a 503. */
  public void setFaultRate(double rate) {
    faultRate = rate;
  }

  /** Returns whether the request still goes through. */
  private boolean misbehave(Socket client) throws IOException {
    int fault = random.nextInt(4);
    if (fault == 0) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(random.nextInt(500)));
    } else if (fault == 1) {
      client.setSoLinger(true, 0);
    } else {
      String status =
          fault == 2 ? "429 Too Many Requests\r\nRetry-After: 1" : "503 Service Unavailable";
      client
          .getOutputStream()
          .write(
              ("HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
                  .getBytes(UTF_8));
    }
    return fault == 0;
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    closeQuietly(socket);
  }

  static void closeQuietly(Socket socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // A TLS socket cannot say goodbye to a server that has crashed.
    }
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    refuse(true);
    threads.shutdownNow();
  }
}
