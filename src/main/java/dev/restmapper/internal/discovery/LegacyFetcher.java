package dev.restmapper.internal.discovery;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Maps;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Reads group versions one request each, a few at a time.
 *
 * <p>The server holds a request for a hung aggregated API for 5 s. So once nothing has answered for
 * a while, the read goes on without the stragglers; they count as unavailable until a later read
 * collects their replies.
 */
final class LegacyFetcher {
  private static final int PARALLEL = 8;
  private static final long PATIENCE_NANOS = SECONDS.toNanos(1);
  private static final long PATIENCE_WITH_KNOWN_SLOW_NANOS = MILLISECONDS.toNanos(100);

  private final Documents documents;
  private final Map<GroupVersion, CompletableFuture<Reply>> stragglers = new HashMap<>();
  private final Set<GroupVersion> slow = new HashSet<>();

  LegacyFetcher(Documents documents) {
    this.documents = documents;
  }

  /** Takes in the late replies that have come, and forgets the versions that are not listed. */
  void collect(Set<GroupVersion> listed, Map<GroupVersion, Contents> known) {
    stragglers.keySet().retainAll(listed);
    slow.retainAll(listed);
    for (GroupVersion where : List.copyOf(stragglers.keySet())) {
      if (requireNonNull(stragglers.get(where)).isDone()) {
        store(where, requireNonNull(stragglers.remove(where)), known);
      }
    }
  }

  /**
   * Reads {@code wanted} into {@code known}.
   *
   * @param roundTripNanos how long the root documents took, as a measure of the server's speed
   * @param late gets, by group, the requests that this call left behind
   */
  void fetch(
      List<GroupVersion> wanted,
      long roundTripNanos,
      Map<GroupVersion, Contents> known,
      Map<String, CompletableFuture<?>> late) {
    Queue<GroupVersion> queue = new ArrayDeque<>(wanted);
    queue.removeIf(stragglers::containsKey);
    Map<GroupVersion, CompletableFuture<Reply>> sent = new LinkedHashMap<>();
    while (!queue.isEmpty() || !sent.isEmpty()) {
      while (!queue.isEmpty() && sent.size() < PARALLEL) {
        GroupVersion next = queue.remove();
        sent.put(next, documents.send(next.path(), Documents.JSON, null));
      }
      CompletableFuture<?> any =
          CompletableFuture.anyOf(sent.values().toArray(CompletableFuture<?>[]::new));
      if (documents.waitFor(any, patience(sent.keySet(), roundTripNanos))) {
        for (GroupVersion where : List.copyOf(Maps.filterValues(sent, Future::isDone).keySet())) {
          slow.remove(where);
          store(where, requireNonNull(sent.remove(where)), known);
        }
      } else {
        sent.forEach((where, reply) -> leaveBehind(where, reply, known, late));
        sent.clear();
      }
    }
  }

  private long patience(Set<GroupVersion> waitingFor, long roundTripNanos) {
    if (waitingFor.stream().anyMatch(where -> where.group().isEmpty())) {
      return Long.MAX_VALUE;
    }
    return 2 * roundTripNanos
        + (slow.containsAll(waitingFor) ? PATIENCE_WITH_KNOWN_SLOW_NANOS : PATIENCE_NANOS);
  }

  private void leaveBehind(
      GroupVersion where,
      CompletableFuture<Reply> reply,
      Map<GroupVersion, Contents> known,
      Map<String, CompletableFuture<?>> late) {
    slow.add(where);
    stragglers.put(where, reply);
    late.merge(where.group(), reply, CompletableFuture::allOf);
    known.put(
        where, Contents.failed(new ReadFailure("GET " + where.path() + " has not answered yet")));
  }

  private void store(
      GroupVersion where, CompletableFuture<Reply> pending, Map<GroupVersion, Contents> known) {
    try {
      Reply reply = documents.receive(where.path(), pending);
      Contents fresh = reply.code == 404 ? Contents.EMPTY : parse(where, reply);
      known.merge(where, fresh, (old, now) -> old.equals(now) ? old : now);
    } catch (ReadFailure failure) {
      // These speak of the server itself, not of one aggregated API.
      if (where.group().isEmpty() || failure.getCode() == 429) {
        throw failure;
      }
      known.put(where, Contents.failed(failure));
    }
  }

  private Contents parse(GroupVersion where, Reply reply) {
    Wire.ResourceList list = documents.decode(where.path(), reply, Wire.ResourceList.class);
    // Some extension servers leave out the kind.
    if (list.kind() == null
        ? list.groupVersion() == null && list.resources() == null
        : !list.kind().equals("APIResourceList")) {
      throw new ReadFailure("GET " + where.path() + " gave JSON that is not a resource list");
    }
    return new WireParser().legacy(where, list, false);
  }
}
