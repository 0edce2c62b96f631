package dev.restmapper.support;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;

/** A loopback TCP proxy that counts bytes and can drop connections. */
public final class FaultProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final int target;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("proxy-%d").build());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesFromServer = new AtomicLong();
  private volatile boolean refusing;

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
        pipe(client, server, new AtomicLong());
        pipe(server, client, bytesFromServer);
      } catch (IOException | RejectedExecutionException e) {
        if (client != null) {
          drop(client);
        }
      }
    }
  }

  private void pipe(Socket from, Socket to, AtomicLong counter) {
    threads.execute(
        () -> {
          byte[] buffer = new byte[16384];
          try {
            to.setTcpNoDelay(true);
            for (int count = from.getInputStream().read(buffer);
                count >= 0;
                count = from.getInputStream().read(buffer)) {
              counter.addAndGet(count);
              to.getOutputStream().write(buffer, 0, count);
            }
          } catch (IOException dropped) {
            // Either end going away ends both.
          } finally {
            drop(from);
            drop(to);
          }
        });
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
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
