package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Sets;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which mappings of one group version to believe. Documents and times go in, and a verdict
 * comes out; it has no clock and does no I/O.
 *
 * <p>Each request may be answered by another server, so no reply can vouch for another. A mapping
 * that any document lists is believed at once. One that a document lacks is kept until its absence
 * is proven, and there are three reasons why a document can lack a mapping that exists:
 *
 * <ol>
 *   <li><b>The server is starting.</b> Its {@code /apis} then leaves out groups without saying so,
 *       for any length of time. So a root document never removes anything. Only the group version's
 *       own document does, because a starting server answers that request with 503. For a moment at
 *       the very end it can answer 404, so a 404 also has to agree with the group's document, whose
 *       versions come from etcd.
 *   <li><b>The server trails etcd.</b> It then lacks what has only just come. So a mapping is not
 *       removed or replaced until it has been known for {@link #TRAIL_NANOS}, unless its CRD is
 *       reported deleted.
 *   <li><b>The server has other built-in groups</b>, as during an upgrade. So a built-in mapping is
 *       removed only when proofs have agreed for two minutes, or for four if the servers have
 *       disagreed about this group version lately. Any witness starts that count again.
 * </ol>
 */
final class AbsenceRule {
  /** What is to be done about the mappings that the last document lacked. */
  enum Verdict {
    /** There are none, or they are proven absent and have been removed. */
    SETTLED,
    /** There is no proof yet: ask for the group version's own. */
    UNPROVEN,
    /** A server may be behind: ask at {@link #askAgainAt}, which is soon enough to wait for. */
    SECOND_LOOK,
    /** They are kept for longer than a caller can wait: ask again at {@link #askAgainAt}. */
    HELD
  }

  static final long TRAIL_NANOS = MILLISECONDS.toNanos(1500);

  /** The gap doubles with each look, so all of them take 82 s. */
  private static final long FIRST_UNLOADED_GAP_NANOS = MILLISECONDS.toNanos(40);

  /** A CRD that is never established leaves its version registered, and not served, for good. */
  private static final int MOST_UNLOADED_LOOKS = 11;

  private static final long BUILT_IN_PROOF_GAP_NANOS = SECONDS.toNanos(10);
  private static final int BUILT_IN_PROOFS = 12;
  private static final int BUILT_IN_PROOFS_AFTER_DISAGREEMENT = 24;
  private static final long DISAGREEMENT_MEMORY_NANOS = MINUTES.toNanos(30);

  /** Mappings that one document was the first to list. */
  private record Arrival(long time, Collection<RestMapping> mappings) {}

  /** What objects are addressed by. A mapping that differs in any of these is another CRD's. */
  private record Address(String plural, String kind, boolean namespaced) {
    static Address of(RestMapping mapping) {
      return new Address(mapping.gvr().resource(), mapping.gvk().kind(), mapping.isNamespaced());
    }
  }

  private final String group;
  private final boolean severalServers;
  private final DeletedCrds deleted;

  private List<RestMapping> believed = List.of();
  private final List<Arrival> recentArrivals = new ArrayList<>(1);
  private @Nullable Long lastArrivalForgotten;
  private Verdict verdict = Verdict.SETTLED;
  private long askAgainAt;

  private int unloadedLooks;
  private boolean rootChangedSinceLook;

  private Set<RestMapping> missingBuiltIns = Set.of();
  private int builtInProofs;
  private @Nullable Long lastDisagreement;

  /**
   * Creates the rule for a version of {@code group}.
   *
   * @param severalServers false if there is certainly one server, which cannot disagree with itself
   */
  AbsenceRule(String group, boolean severalServers, DeletedCrds deleted) {
    this.group = group;
    this.severalServers = severalServers;
    this.deleted = deleted;
  }

  List<RestMapping> believed() {
    return believed;
  }

  Verdict verdict() {
    return verdict;
  }

  /** When to ask for the group version's own document, if the verdict is SECOND_LOOK or HELD. */
  long askAgainAt() {
    return askAgainAt;
  }

  /** Whether what is missing has its proof, and is kept only because it has just come. */
  boolean awaitsOnlyTime() {
    return verdict == Verdict.SECOND_LOOK && !isUnloaded();
  }

  /** Whether the version gives 404 although it is registered, and is not yet given up. */
  boolean isUnloaded() {
    return unloadedLooks > 0;
  }

  /** Takes what a root document lists for this group version, each time that the root changes. */
  void takeRoot(List<RestMapping> listed, long askedAt, long now) {
    rootChangedSinceLook = true;
    if (!isUnloaded() || !listed.isEmpty()) {
      take(listed, false, askedAt, now);
    }
  }

  /** Notes that the own document could not be had, so nobody should wait for a second look. */
  void takeFailure() {
    verdict = verdict == Verdict.SECOND_LOOK ? Verdict.UNPROVEN : verdict;
  }

  /**
   * Takes the group version's own document, which is empty for a 404.
   *
   * @param listed its mappings, after those of the root document: either is a witness
   */
  void takeOwnDocument(List<RestMapping> listed, long askedAt, long now) {
    // A slow reply can come after later documents, when the arrivals that it predates are
    // forgotten.
    take(
        listed,
        lastArrivalForgotten == null || askedAt - lastArrivalForgotten >= TRAIL_NANOS,
        askedAt,
        now);
  }

  /**
   * Takes a 404 for a version that its group's document has. The server may not have loaded its
   * CRDs yet. Or the version's last CRD was deleted a moment ago, or its first is not established.
   *
   * @param inRoot what the root document lists for it
   */
  void takeUnloaded(List<RestMapping> inRoot, long askedAt, long now) {
    // Looks that come before their time do not count.
    boolean counts = !isUnloaded() || askedAt - askAgainAt >= 0;
    int looks = unloadedLooks + (counts ? 1 : 0);
    long nextLook = counts ? now + (FIRST_UNLOADED_GAP_NANOS << unloadedLooks) : askAgainAt;
    boolean callersCanWait = nextLook - now <= TRAIL_NANOS;
    // A server that loads CRDs keeps adding to its root. If it has stopped, and no mapping is at
    // stake, the callers get their "no": several servers take 5 s to establish any new CRD.
    boolean isNotEstablished =
        counts && !callersCanWait && !rootChangedSinceLook && believed.isEmpty();
    if (isNotEstablished || looks > MOST_UNLOADED_LOOKS) {
      takeOwnDocument(inRoot, askedAt, now);
      return;
    }
    // The group's document stands in as a witness for whatever only the 404 denies.
    takeOwnDocument(Orders.merge(believed, inRoot, deniedOnlyBy404(inRoot, now)), askedAt, now);
    unloadedLooks = looks;
    rootChangedSinceLook = rootChangedSinceLook && !counts;
    askAgainAt = nextLook;
    verdict = callersCanWait ? Verdict.SECOND_LOOK : Verdict.HELD;
  }

  /** The mappings that the root neither lists nor replaces, and that nobody reports deleted. */
  Set<RestMapping> deniedOnlyBy404(List<RestMapping> inRoot, long now) {
    return withoutReplaced(filter(believed, m -> !deleted.covers(m, now)), inRoot);
  }

  private void take(List<RestMapping> listed, boolean isProof, long askedAt, long now) {
    while (!recentArrivals.isEmpty() && askedAt - recentArrivals.get(0).time() >= TRAIL_NANOS) {
      lastArrivalForgotten = recentArrivals.remove(0).time();
    }
    if (verdict == Verdict.SETTLED && listed.equals(believed)) {
      return;
    }
    if (believed.isEmpty() && verdict == Verdict.SETTLED && !isProof) {
      // A short cut for the first load, where there is nothing to compare.
      believed = listed;
      recentArrivals.add(new Arrival(now, listed));
      return;
    }
    Set<Address> witnessed = addressesOf(listed);
    Set<Address> known = addressesOf(believed);
    Set<RestMapping> missing = filter(believed, m -> !witnessed.contains(Address.of(m)));
    Set<RestMapping> kept;
    Set<RestMapping> rivals = Set.of();
    if (severalServers && BuiltInGroups.contains(group)) {
      kept = holdBuiltIns(withoutReplaced(missing, listed), isProof, askedAt, now);
      verdict = Verdict.HELD;
    } else {
      Set<RestMapping> justCome = mappingsThatJustCame();
      rivals = rivalsOf(justCome, filter(listed, m -> !known.contains(Address.of(m))));
      kept = Sets.intersection(missing, justCome);
      if (isProof) {
        verdict = Verdict.SECOND_LOOK;
      } else {
        kept = Sets.union(kept, withoutReplaced(missing, listed));
        verdict = Verdict.UNPROVEN;
      }
    }
    // The verdicts above hold only if something is left to decide.
    if (kept.isEmpty() && rivals.isEmpty()) {
      verdict = Verdict.SETTLED;
    }
    unloadedLooks = isProof || verdict == Verdict.SETTLED ? 0 : unloadedLooks;
    Set<RestMapping> refused = rivals;
    believe(filter(listed, m -> !refused.contains(m)), kept, known, now);
  }

  /** A plural that is listed with another kind or scope has a witness, and needs no proof. */
  private static Set<RestMapping> withoutReplaced(
      Set<RestMapping> missing, List<RestMapping> listed) {
    Set<GroupVersionResource> plurals =
        listed.stream().map(RestMapping::gvr).collect(toImmutableSet());
    return filter(missing, m -> !plurals.contains(m.gvr()));
  }

  /**
   * Returns the mappings that a trailing server may not have heard of, and notes when it will have.
   */
  private Set<RestMapping> mappingsThatJustCame() {
    Set<Address> addresses = new HashSet<>();
    for (Arrival arrival : severalServers ? recentArrivals : List.<Arrival>of()) {
      for (RestMapping mapping : arrival.mappings()) {
        if (!deleted.covers(mapping, arrival.time())) {
          addresses.add(Address.of(mapping));
          askAgainAt = arrival.time() + TRAIL_NANOS;
        }
      }
    }
    return filter(believed, m -> addresses.contains(Address.of(m)));
  }

  /** A trailing server may still list the CRD that a new one has taken the plural or kind from. */
  private static Set<RestMapping> rivalsOf(Set<RestMapping> justCome, Set<RestMapping> unknown) {
    Set<Object> taken = new HashSet<>();
    justCome.forEach(mapping -> Collections.addAll(taken, mapping.gvr(), mapping.gvk()));
    return filter(unknown, m -> taken.contains(m.gvr()) || taken.contains(m.gvk()));
  }

  /** Returns the missing built-in mappings, until enough proofs have agreed on them. */
  private Set<RestMapping> holdBuiltIns(
      Set<RestMapping> missing, boolean isProof, long askedAt, long now) {
    if (!missing.equals(missingBuiltIns)) {
      if (!missing.containsAll(missingBuiltIns)) {
        lastDisagreement = now;
      }
      missingBuiltIns = missing;
      builtInProofs = 0;
      askAgainAt = now + BUILT_IN_PROOF_GAP_NANOS;
    } else if (isProof && askedAt - askAgainAt >= 0) {
      // Proofs that come close together count as one.
      builtInProofs++;
      askAgainAt = askedAt + BUILT_IN_PROOF_GAP_NANOS;
    }
    boolean disagreed =
        lastDisagreement != null && now - lastDisagreement < DISAGREEMENT_MEMORY_NANOS;
    if (builtInProofs >= (disagreed ? BUILT_IN_PROOFS_AFTER_DISAGREEMENT : BUILT_IN_PROOFS)) {
      missingBuiltIns = Set.of();
    }
    return missingBuiltIns;
  }

  private void believe(
      Set<RestMapping> listed, Set<RestMapping> kept, Set<Address> known, long now) {
    Map<GroupVersionResource, RestMapping> byPlural = new LinkedHashMap<>();
    for (RestMapping mapping : listed) {
      // Where two documents differ on a plural, the one that agrees with us stands.
      byPlural.merge(
          mapping.gvr(),
          mapping,
          (first, second) ->
              !known.contains(Address.of(first)) && known.contains(Address.of(second))
                  ? second
                  : first);
    }
    Set<RestMapping> arrived = filter(byPlural.values(), m -> !known.contains(Address.of(m)));
    if (!arrived.isEmpty()) {
      recentArrivals.add(new Arrival(now, arrived));
    }
    believed = Orders.merge(believed, byPlural.values(), kept);
  }

  private static Set<Address> addressesOf(List<RestMapping> mappings) {
    return mappings.stream().map(Address::of).collect(toImmutableSet());
  }

  private static Set<RestMapping> filter(
      Collection<RestMapping> mappings, Predicate<RestMapping> test) {
    return mappings.stream().filter(test).collect(toImmutableSet());
  }
}
