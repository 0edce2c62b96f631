package dev.restmapper.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Transport;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Three simulated servers behind a balancer that has no health check. Replies take some time. */
public final class SimulatedCluster implements Transport {
  /** How the balancer picks a server. */
  public enum Balancing {
    IN_TURN,
    AT_RANDOM,
    /** One server gets a run of requests, as with a connection that is kept open. */
    BY_CONNECTION
  }

  public final List<SimulatedServer> servers =
      Stream.generate(SimulatedServer::new).limit(3).toList();
  public int requests;

  /**
   * If this is set, one in ten replies for a group's or a version's document takes up to so long.
   */
  public int slowReplyMillis;

  private final Scheduler clock;
  private final Random random;
  private final Balancing balancing;
  private int turn;

  public SimulatedCluster(Scheduler clock, Random random, Balancing balancing) {
    this.clock = clock;
    this.random = random;
    this.balancing = balancing;
  }

  @Override
  public CompletableFuture<Reply> get(String path, String accept, String etag) {
    requests++;
    turn +=
        switch (balancing) {
          case IN_TURN -> 1;
          case AT_RANDOM -> random.nextInt(servers.size());
          case BY_CONNECTION -> random.nextInt(10) == 0 ? 1 : 0;
        };
    SimulatedServer server = servers.get(turn % servers.size());
    CompletableFuture<Reply> made = server.get(path, accept, etag);
    server.takeRequests();
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    boolean slow = slowReplyMillis > 0 && path.contains(".test") && random.nextInt(10) == 0;
    clock.schedule(
        MILLISECONDS.toNanos(random.nextInt(slow ? slowReplyMillis : 20)),
        () -> Futures.then(made, reply::complete));
    return reply;
  }

  @Override
  public boolean isClosed() {
    return false;
  }
}
