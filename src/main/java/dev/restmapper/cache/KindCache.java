package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.Maps;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One kind: which informers it has, given its mapping and our rights, and what may be read.
 *
 * <p>It has one cluster-wide feed, or, while that is refused, one for each namespace. Its monitor
 * guards its feeds too, and is taken before the store's.
 */
final class KindCache {
  private static final Logger log = LoggerFactory.getLogger(KindCache.class);

  final KindStore store = new KindStore();
  volatile long lastUsed;
  final AtomicInteger readers = new AtomicInteger();

  /** Whether eager mode holds it, in which case it is never idle. */
  volatile boolean eager;

  private final GroupKind kind;
  private final Setting setting;
  private final Map<String, Feed> namespaced = new TreeMap<>();

  /**
   * The fallback namespaces, and those that were asked for and have synced: handlers rely on both.
   */
  private final Set<String> kept;

  private @Nullable Feed clusterWide;
  private @Nullable RestMapping mapping;

  /** The status while there are no feeds; null while there are. */
  private @Nullable CacheStatus withoutFeeds =
      new CacheStatus(CacheState.SYNCING, "discovery has not been read");

  private boolean stopped;
  private boolean warned;

  KindCache(GroupKind kind, Setting setting) {
    this.kind = kind;
    this.setting = setting;
    kept = new HashSet<>(setting.namespaces());
  }

  /** Brings the informers into line with a snapshot. Snapshots must come in order. */
  synchronized void follow(DiscoverySnapshot snapshot) {
    RestMapping next;
    try {
      next = snapshot.find(kind).orElse(null);
    } catch (DiscoveryUnavailableException e) {
      discoveryFailed(e);
      return;
    }
    if (stopped || (next != null && follows(next))) {
      return;
    }
    stopFeeds();
    // Objects survive a change of version, but another plural or scope means another CRD.
    if (mapping != null && (next == null || !sameResource(mapping, next))) {
      store.deleteAll();
    }
    mapping = next;
    if (next == null) {
      withoutFeeds = new CacheStatus(CacheState.ABSENT, "the server does not list it");
    } else if (!Setting.isWatchable(next)) {
      withoutFeeds =
          new CacheStatus(
              CacheState.UNSUPPORTED,
              next.gvr() + " cannot be listed and watched: its verbs are " + next.verbs());
    } else {
      withoutFeeds = null;
      if (!next.isNamespaced() || !setting.confined()) {
        clusterWide = started(next, null);
      }
    }
    feedChanged();
  }

  /** An outage changes nothing for a kind that is known. */
  synchronized void discoveryFailed(RuntimeException error) {
    if (mapping == null && !stopped) {
      withoutFeeds = new CacheStatus(CacheState.STALLED, nullToEmpty(error.getMessage()));
    }
  }

  synchronized boolean follows(RestMapping other) {
    return mapping != null
        && mapping.gvr().equals(other.gvr())
        && sameResource(mapping, other)
        && Setting.isWatchable(mapping) == Setting.isWatchable(other);
  }

  private static boolean sameResource(RestMapping a, RestMapping b) {
    return a.gvr().resource().equals(b.gvr().resource()) && a.isNamespaced() == b.isNamespaced();
  }

  synchronized boolean watches(URI uri) {
    return !stopped
        && mapping != null
        && uri.getPath().contains("/" + mapping.gvk().apiVersion() + "/")
        && uri.getPath().endsWith("/" + mapping.gvr().resource());
  }

  private Feed started(RestMapping of, @Nullable String namespace) {
    Feed feed = new Feed(this, setting, of, namespace);
    feed.start();
    return feed;
  }

  /** Whether namespaces have feeds of their own just now. */
  private boolean isSplit() {
    return withoutFeeds == null
        && requireNonNull(mapping).isNamespaced()
        && (clusterWide == null || clusterWide.state() == CacheState.DENIED);
  }

  private Feed feedFor(String namespace) {
    return namespaced.computeIfAbsent(namespace, key -> started(requireNonNull(mapping), key));
  }

  /** Called with the lock held, and before a cluster-wide informer that was granted starts. */
  synchronized void feedChanged() {
    if (isSplit()) {
      kept.addAll(syncedNamespaces());
      kept.forEach(this::feedFor);
    } else {
      stopNamespacedFeeds();
    }
    CacheStatus status = status();
    boolean hopeless =
        status.state() == CacheState.DENIED || status.state() == CacheState.UNSUPPORTED;
    // Readers get an exception; a handler would just hear nothing.
    if (hopeless && !warned && store.hasSubscribers()) {
      warned = true;
      log.warn("The cache cannot watch {}: {}", kind, status.reason());
    }
    notifyAll();
  }

  synchronized void refusalExpired(Feed feed) {
    if (feed.namespace == null || kept.contains(feed.namespace)) {
      feed.start();
    } else {
      // A namespace that was only asked for is probed again when it is asked for again.
      namespaced.remove(feed.namespace, feed);
    }
  }

  private void stopNamespacedFeeds() {
    namespaced.values().forEach(Feed::stop);
    namespaced.clear();
  }

  private void stopFeeds() {
    stopNamespacedFeeds();
    if (clusterWide != null) {
      clusterWide.stop();
      clusterWide = null;
    }
  }

  synchronized void stop() {
    stopped = true;
    stopFeeds();
    store.discard();
    withoutFeeds = new CacheStatus(CacheState.UNWATCHED, "it was stopped");
    notifyAll();
  }

  synchronized CacheStatus status() {
    if (withoutFeeds != null && withoutFeeds.state() == CacheState.ABSENT) {
      // While reads fail, the snapshot may be that of a server which had not finished starting.
      return setting
          .mapper()
          .status()
          .lastError()
          .map(error -> new CacheStatus(CacheState.STALLED, nullToEmpty(error.getMessage())))
          .orElse(withoutFeeds);
    }
    if (withoutFeeds != null) {
      return withoutFeeds;
    }
    if (!isSplit()) {
      Feed only = requireNonNull(clusterWide);
      return new CacheStatus(
          only.state(), only.reason(), only.state() == CacheState.SYNCED, Set.of());
    }
    List<Feed> feeds =
        Stream.concat(Stream.ofNullable(clusterWide), namespaced.values().stream()).toList();
    Set<CacheState> states = feeds.stream().map(Feed::state).collect(toImmutableSet());
    CacheState state =
        Stream.of(CacheState.STALLED, CacheState.SYNCING)
            .filter(states::contains)
            .findFirst()
            .orElse(states.size() > 1 ? CacheState.PARTIAL : feeds.get(0).state());
    String reason =
        feeds.stream()
            .map(Feed::reason)
            .filter(why -> !why.isEmpty())
            .distinct()
            .collect(Collectors.joining("; "));
    return new CacheStatus(state, reason, false, syncedNamespaces());
  }

  private Set<String> syncedNamespaces() {
    return Maps.filterValues(namespaced, feed -> feed.state() == CacheState.SYNCED).keySet();
  }

  /** Waits until the feeds of one namespace, or all feeds, have an outcome, or the time is up. */
  synchronized CacheStatus awaitOutcome(@Nullable String namespace, long deadline) {

    try {
      for (long left = deadline - setting.scheduler().read();
          isPending(namespace) && left > 0;
          left = deadline - setting.scheduler().read()) {
        NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CacheUnavailableException(
          kind, status().state(), "the wait for it was interrupted");
    }
    if (namespace == null || !isSplit()) {
      return status();
    }
    if (!mayWatch(namespace)) {
      return new CacheStatus(
          CacheState.UNWATCHED,
          "the cache is confined to " + setting.namespaces() + ", which leaves out " + namespace);
    }
    return new CacheStatus(feedFor(namespace).state(), feedFor(namespace).reason());
  }

  private boolean mayWatch(String namespace) {
    return !setting.confined() || setting.namespaces().contains(namespace);
  }

  private boolean isPending(@Nullable String namespace) {
    if (withoutFeeds != null) {
      return withoutFeeds.state() == CacheState.SYNCING
          || withoutFeeds.state() == CacheState.STALLED;
    }
    if (!isSplit()) {
      return requireNonNull(clusterWide).isPending();
    }
    return namespace == null
        ? namespaced.values().stream().anyMatch(Feed::isPending)
        : mayWatch(namespace) && feedFor(namespace).isPending();
  }

  /** Reads the store once one namespace, or everything, is complete. */
  synchronized <T> T read(
      RestMapping expected,
      @Nullable String namespace,
      long deadline,
      Function<KindStore, T> reader) {
    checkSynced(awaitOutcome(namespace, deadline));
    // The caller's namespace was checked against the scope that it expected.
    if (requireNonNull(mapping).isNamespaced() != expected.isNamespaced()) {
      throw new CacheUnavailableException(
          kind, CacheState.SYNCING, "its scope changed during the read");
    }
    return reader.apply(store);
  }

  private void checkSynced(CacheStatus status) {
    if (status.state() != CacheState.SYNCED) {
      throw new CacheUnavailableException(kind, status.state(), status.reason());
    }
  }

  /**
   * The store keeps the objects of a namespace that was taken from us, so they are left out here.
   */
  synchronized List<Stored> readVisible(long deadline) {
    CacheStatus status = awaitOutcome(null, deadline);
    if (status.state() == CacheState.PARTIAL) {
      return status.namespaces().stream()
          .flatMap(namespace -> store.list(namespace).stream())
          .toList();
    }
    checkSynced(status);
    return store.list(null);
  }
}
