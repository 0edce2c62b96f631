package dev.restmapper.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Blocks threads in a read, where they look busy and not waiting, until it is closed. */
public final class BlockingIo implements AutoCloseable {
  private final Queue<Pipe> pipes = new ConcurrentLinkedQueue<>();
  private final Semaphore blocked = new Semaphore(0);
  private final Semaphore returned = new Semaphore(0);
  private final AtomicInteger interrupted = new AtomicInteger();
  private volatile boolean closed;

  public void block() {
    try {
      Pipe pipe = Pipe.open();
      try (var source = pipe.source()) {
        pipes.add(pipe);
        blocked.release();
        if (!closed) {
          source.read(ByteBuffer.allocate(1));
        }
      }
    } catch (IOException e) {
      interrupted.incrementAndGet();
    } finally {
      returned.release();
    }
  }

  /**
   * Waits until this many more threads are blocked. The limit is far above what starting them
   * takes, and below what it takes to notice one by one that they are blocked.
   */
  public void awaitBlocked(int threads) throws InterruptedException {
    assertThat(blocked.tryAcquire(threads, 5, SECONDS)).as("all have begun at once").isTrue();
  }

  /** Lets this many threads go, and returns how many of them had been interrupted. */
  public int release(int threads) throws IOException, InterruptedException {
    close();
    returned.acquire(threads);
    return interrupted.get();
  }

  @Override
  public void close() throws IOException {
    closed = true;
    for (Pipe pipe : pipes) {
      pipe.sink().close();
    }
  }
}
