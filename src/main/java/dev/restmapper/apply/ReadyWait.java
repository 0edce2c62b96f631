package dev.restmapper.apply;

import static java.lang.Math.min;
import static java.util.Comparator.comparing;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import dev.restmapper.apply.Members.Listing;
import dev.restmapper.apply.ObjectReadiness.State;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.fabric8.HttpStreams;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.watch.ListWatch;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.watch.ServerObject;
import dev.restmapper.internal.watch.WatchListener;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * One wait for a set to be ready. It lists the members and, unless all are ready, watches the
 * places that have some. The watches' steps run on the caller's thread, so nothing needs a lock.
 */
final class ReadyWait {
  /** An unschedulable Pod fails by its age, with no event. Judging again sends no request. */
  private static final Duration JUDGE_INTERVAL = Duration.ofSeconds(1);

  private static final GroupKind JOB = new GroupKind("batch", "Job");

  private final Call call;
  private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();
  private final Map<Place, PlaceWatch> watches = new LinkedHashMap<>();

  /** The last state of each member that is not ready. */
  private final Map<ObjectRef, Stored> unready = new LinkedHashMap<>();

  /** Those of them that have gone. An apply may bring them back. */
  private final Set<ObjectRef> gone = new HashSet<>();

  private boolean refused;

  ReadyWait(Call call) {
    this.call = call;
  }

  void run(MappedKubernetesClient client, Duration timeout, Stopwatch clock) {
    listMembers();
    HttpStreams streams =
        new HttpStreams(
            client, call.scheduler(), MapperInternals.of(client.mapper())::isFabric8sMock);
    List<ListWatch> running = watches.values().stream().map(watch -> watch.open(streams)).toList();
    try {
      // Starting only queues a step, so nothing is sent if the first look ends the wait.
      running.forEach(ListWatch::start);
      while (!unready.isEmpty()) {
        if (refused || unready.values().stream().anyMatch(this::hasFailed)) {
          throw new KubernetesClientException(describe("cannot become ready"));
        }
        long left = Scheduler.nanos(timeout) - clock.elapsed(NANOSECONDS);
        if (left <= 0) {
          throw new NotReadyInTime(
              describe("is not ready after " + timeout.toMillis() + " ms"),
              unready.values(),
              timeout);
        }
        runSteps(min(left, JUDGE_INTERVAL.toNanos()));
      }
    } finally {
      running.forEach(ListWatch::stop);
      call.scheduler().shutdown();
    }
  }

  private void listMembers() {
    for (Listing listing : new Members(call, call.kinds()).in(call.parent().record().places())) {
      if (listing.hasFailed()) {
        throw new KubernetesClientException(
            "Cannot tell whether the set of "
                + call.parent().ref()
                + " is ready. "
                + listing.failure());
      }
      for (Stored member : Iterables.filter(listing.labelled().values(), call::isMember)) {
        watches
            .computeIfAbsent(listing.place(), place -> new PlaceWatch(place, member.mapping()))
            .add(member);
      }
    }
  }

  private void runSteps(long nanos) {
    List<Runnable> due = new ArrayList<>();
    try {
      Optional.ofNullable(steps.poll(nanos, NANOSECONDS)).ifPresent(due::add);
    } catch (InterruptedException e) {
      throw Requests.interrupted(e);
    }
    steps.drainTo(due);
    due.forEach(Runnable::run);
  }

  private ObjectReadiness readinessOf(Stored member) {
    return gone.contains(member.ref())
        ? ReadinessRules.inProgress("It has been deleted, or has left the set")
        : ReadinessRules.judge(member.json(), call.scheduler().wallClock());
  }

  private boolean hasFailed(Stored member) {
    return readinessOf(member).state() == State.FAILED;
  }

  private String describe(String verdict) {
    Stream<String> members =
        unready.values().stream()
            .sorted(comparing(member -> !hasFailed(member)))
            .map(member -> member.ref() + " is " + readinessOf(member));
    Stream<String> outages =
        watches.values().stream().map(watch -> watch.outage).filter(not(String::isEmpty));
    return "The set of %s %s. %s"
        .formatted(
            call.parent().ref(), verdict, Stream.concat(outages, members).collect(joining("; ")));
  }

  /** Follows the members in one place. */
  private final class PlaceWatch implements WatchListener {
    private final Place place;
    private final RestMapping mapping;

    /** The last state of each member whose readiness can still change. */
    private final Map<ObjectRef, Stored> members = new HashMap<>();

    /** Those that were being deleted at the call. They are done with once they have gone. */
    private final Set<ObjectRef> leaving = new HashSet<>();

    private final Set<ObjectRef> unlisted = new HashSet<>();
    private String outage = "";

    PlaceWatch(Place place, RestMapping mapping) {
      this.place = place;
      this.mapping = mapping;
    }

    ListWatch open(StreamTransport streams) {
      Selection selection = ObjectApi.labelled(mapping, place.namespace(), call.parent().id());
      Backoff backoff =
          new Backoff(call.scheduler(), Duration.ofMillis(200), Duration.ofSeconds(5));
      return new ListWatch(streams, call.scheduler(), steps::add, selection, backoff, this);
    }

    void add(Stored member) {
      if (member.isTerminating()) {
        leaving.add(member.ref());
      }
      put(member);
    }

    private void put(Stored member) {
      ObjectRef ref = member.ref();
      gone.remove(ref);
      members.put(ref, member);
      if (readinessOf(member).state() != State.READY) {
        unready.put(ref, member);
      } else if (ref.kind().equals(JOB)) {
        // A complete Job stays so, even if its time to live then deletes it.
        forget(ref);
      } else {
        unready.remove(ref);
      }
    }

    private void forget(ObjectRef ref) {
      members.remove(ref);
      unready.remove(ref);
    }

    private void hasGone(ObjectRef ref) {
      Stored last = members.get(ref);
      if (leaving.contains(ref)) {
        forget(ref);
      } else if (last != null) {
        gone.add(ref);
        unready.put(ref, last);
      }
    }

    private Stored parse(ServerObject object) {
      return Stored.of(mapping, object.json().toString());
    }

    @Override
    public void listBegan() {
      unlisted.addAll(members.keySet());
    }

    @Override
    public void listed(List<ServerObject> objects) {
      objects.forEach(this::applied);
    }

    @Override
    public void listEnded(String resourceVersion) {
      unlisted.forEach(this::hasGone);
      unlisted.clear();
    }

    @Override
    public void applied(ServerObject object) {
      Stored member = parse(object);
      unlisted.remove(member.ref());
      if (members.containsKey(member.ref())) {
        put(member);
      }
    }

    @Override
    public void deleted(ServerObject object) {
      hasGone(parse(object).ref());
    }

    @Override
    public void watching() {
      outage = "";
    }

    @Override
    public void down(String verb, StreamFailure failure, Instant lastContact) {
      outage = "Cannot %s %s: %s".formatted(verb, place, failure.describe());
    }

    @Override
    public void refused(String verb, StreamFailure failure) {
      down(verb, failure, Instant.EPOCH);
      refused = true;
    }
  }
}
