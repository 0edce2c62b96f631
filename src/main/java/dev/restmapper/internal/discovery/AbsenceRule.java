package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Decides which mappings of one group version to believe. It has no clock and does no I/O.
 *
 * <p>Each request may reach another server, and a server can be starting, behind etcd or of another
 * release. So one document that lists a mapping is enough to believe it, and a root document never
 * removes one: a starting server leaves groups out of it without saying so. Only the group
 * version's own document can deny a mapping, because such a server answers that with 503.
 *
 * <pre>
 * From      On                                                  To
 * (none)    a document lists it                                 believed
 * believed  the root lacks it                                   doubted
 * any       its own document and the root lack it               denied, with a deadline
 * any       a document lists it, or its CRD serves it           believed
 * denied    a read fails                                        doubted, and its deadline is void
 * denied    a request sent after the deadline denies it again   (none)
 * </pre>
 *
 * <p>A mapping whose plural or kind another has taken is removed in the same way, and its rival
 * stays hidden until then. The rival may be the older of the two, from a server that is behind.
 */
final class AbsenceRule {
  /** What objects are addressed by. A mapping that differs in any of these is another CRD's. */
  private record Address(String plural, String kind, boolean namespaced) {
    static Address of(RestMapping mapping) {
      return new Address(mapping.gvr().resource(), mapping.gvk().kind(), mapping.isNamespaced());
    }
  }

  /**
   * An unbroken run of denials.
   *
   * @param awaitedUntil until then the outcome is so near that a caller waits for it
   */
  private record Denial(Evidence evidence, long since, long awaitedUntil, long deadline) {}

  private final Holds holds;
  private List<RestMapping> believed = List.of();
  private Set<RestMapping> doubted = Set.of();
  private Map<RestMapping, Denial> denials = Map.of();
  private boolean hidesRival;

  /** When the mappings came. Most come together, and those have no entry of their own. */
  private final Map<GroupVersionResource, Long> laterArrivals = new HashMap<>();

  private long firstArrival;

  AbsenceRule(Holds holds) {
    this.holds = holds;
  }

  List<RestMapping> believed() {
    return believed;
  }

  /** Takes what a root document lists for this group version, each time that the root changes. */
  void takeRoot(List<RestMapping> listed, long now) {
    if (believed.isEmpty()) {
      // This and the next case spare a root of thousands of mappings any comparison of sets.
      believed = listed;
      firstArrival = now;
    } else if (isDoubted() || !listed.equals(believed)) {
      doubted = missingFrom(listed);
      denials = Map.copyOf(Maps.filterKeys(denials, doubted::contains));
      believe(List.of(listed), doubted, Set.of(), now);
    }
  }

  /** The believed mappings that a document lacks. */
  Set<RestMapping> missingFrom(List<RestMapping> listed) {
    Set<Address> addresses = listed.stream().map(Address::of).collect(toImmutableSet());
    return believed.stream()
        .filter(mapping -> !addresses.contains(Address.of(mapping)))
        .collect(toImmutableSet());
  }

  /**
   * Takes the group version's own document, and returns the mappings that it has removed.
   *
   * @param listed its mappings, or none for a 404
   * @param denied the mappings that both documents lack
   */
  Set<RestMapping> takeOwnDocument(
      List<RestMapping> inRoot,
      List<RestMapping> listed,
      Map<RestMapping, Evidence> denied,
      long askedAt,
      long now) {
    Map<RestMapping, Denial> running = new HashMap<>();
    Set<RestMapping> removed = new HashSet<>();
    denied.forEach(
        (mapping, evidence) ->
            deny(mapping, evidence, askedAt)
                .ifPresent(
                    denial -> {
                      if (askedAt - denial.deadline() >= 0) {
                        removed.add(mapping);
                      } else {
                        running.put(mapping, denial);
                      }
                    }));
    Set<RestMapping> kept = Sets.difference(denied.keySet(), removed);
    denials = running;
    doubted = Set.copyOf(Sets.filter(kept, m -> denied.get(m) != Evidence.CRD_SERVES_IT));
    believe(List.of(inRoot, listed), kept, removed, now);
    return removed;
  }

  /** Returns empty if the denial does not count. */
  private Optional<Denial> deny(RestMapping mapping, Evidence evidence, long askedAt) {
    Denial earlier = denials.get(mapping);
    long since = earlier == null ? askedAt : earlier.since();
    long age = since - laterArrivals.getOrDefault(mapping.gvr(), firstArrival);
    Long hold =
        switch (evidence) {
          case BUILT_IN -> holds.builtIn();
          case REPORTED_DELETED -> 0L;
          case CRD_AGREES, DOCUMENT_ALONE -> holds.maxServerLag() - age;
          case VERSION_REGISTERED -> holds.registeredVersion();
          case CRD_SERVES_IT, READ_FAILED -> null;
        };
    if (hold == null) {
      return Optional.empty();
    }
    long awaited = evidence == Evidence.BUILT_IN ? 0 : Math.min(hold, holds.maxServerLag());
    return Optional.of(new Denial(evidence, since, since + awaited, since + hold));
  }

  /** Notes that a read has failed. The time of an outage is no proof of anything. */
  void takeFailure() {
    denials = Map.of();
  }

  /**
   * Believes what the documents list, in their order.
   *
   * @param kept the mappings that stay although none of them does
   */
  private void believe(
      List<List<RestMapping>> documents,
      Set<RestMapping> kept,
      Set<RestMapping> removed,
      long now) {
    Set<Address> known = believed.stream().map(Address::of).collect(toImmutableSet());
    removed.forEach(mapping -> laterArrivals.remove(mapping.gvr()));
    firstArrival = believed.isEmpty() ? now : firstArrival;
    hidesRival = false;
    Map<GroupVersionResource, RestMapping> byPlural = new LinkedHashMap<>();
    for (List<RestMapping> listed : documents) {
      Set<Object> takenNames = new HashSet<>();
      Sets.difference(missingFrom(listed), removed)
          .forEach(mapping -> Collections.addAll(takenNames, mapping.gvr(), mapping.gvk()));
      for (RestMapping mapping : listed) {
        boolean isNew = !known.contains(Address.of(mapping));
        if (isNew && (takenNames.contains(mapping.gvr()) || takenNames.contains(mapping.gvk()))) {
          hidesRival = true;
        } else if (byPlural.putIfAbsent(mapping.gvr(), mapping) == null
            && isNew
            && !known.isEmpty()) {
          laterArrivals.put(mapping.gvr(), now);
        }
      }
    }
    believed = Orders.merge(believed, byPlural.values(), kept);
  }

  /** Whether its own document has to be asked for again. */
  boolean isDoubted() {
    return hidesRival || !doubted.isEmpty();
  }

  /** Whether all that is doubted will go at its deadline, as far as anyone can tell. */
  boolean awaitsOnlyDeadlines() {
    return denials.keySet().equals(doubted)
        && denials.values().stream().noneMatch(denial -> denial.evidence().discreditsDocument());
  }

  /** The denied mappings whose outcome callers still wait for at that time. */
  Set<RestMapping> leavingAt(long time) {
    return Maps.filterValues(denials, denial -> denial.awaitedUntil() - time > 0).keySet();
  }

  /** The nanoseconds from that time to each later one at which a read would change something. */
  LongStream nanosUntilDeadlines(long time) {
    return denials.values().stream()
        .flatMapToLong(d -> LongStream.of(d.awaitedUntil() - time, d.deadline() - time))
        .filter(nanos -> nanos > 0);
  }

  /** Says why the believed mappings cannot answer a miss, once callers have stopped waiting. */
  Optional<String> whyUnavailableAt(long time) {
    if (!isDoubted() || !leavingAt(time).isEmpty()) {
      return Optional.empty();
    }
    if (denials.values().stream().anyMatch(d -> d.evidence() == Evidence.VERSION_REGISTERED)) {
      return Optional.of("it is registered, but the server gives 404");
    }
    return hidesRival ? Optional.of("the servers disagree about its resources") : Optional.empty();
  }
}
