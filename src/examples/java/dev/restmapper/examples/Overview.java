package dev.restmapper.examples;

import static java.util.Comparator.comparing;

import com.google.common.base.CharMatcher;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CacheStatus;
import dev.restmapper.cache.CachedObject;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindOptions;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintStream;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;

/**
 * A read-only overview of a cluster: its kinds with their counts, who owns what, and changes as
 * they happen. It downloads only metadata, and shows what the user's rights let it see.
 */
final class Overview {
  /** A larger kind is counted but not watched. */
  private static final long MOST_OBJECTS = 5000;

  private static final Comparator<CachedObject> BY_NAME = comparing(CachedObject::toString);

  private final DynamicResourceCache cache;
  private final PrintStream out;
  private final BlockingQueue<String> timeline = new LinkedBlockingQueue<>();
  private volatile boolean printed;

  private Overview(DynamicResourceCache cache, PrintStream out) {
    this.cache = cache;
    this.out = out;
  }

  /**
   * Prints the overview, and then the timeline until the thread is interrupted.
   *
   * @param namespaces where to look for a kind that may not be read cluster-wide
   */
  static void run(KubernetesClient client, List<String> namespaces, PrintStream out)
      throws InterruptedException {
    try (var mapper = DynamicRestMapper.builder(client).watchCrds().build();
        var cache =
            DynamicResourceCache.builder(client, mapper)
                .fallbackNamespaces(namespaces.toArray(String[]::new))
                .everyKind(KindOptions::metadataOnly)
                .build()) {
      Overview overview = new Overview(cache, out);
      overview.recordTimeline();
      List<GroupKind> kinds = watchable(mapper.snapshot().mappings());
      overview.printKinds(kinds);
      overview.printOwners();
      overview.printed = true;
      // A kind that is installed later joins the timeline.
      mapper.subscribe(
          change ->
              watchable(change.added()).stream()
                  .filter(kind -> !kinds.contains(kind))
                  .forEach(cache::view));
      overview.printTimeline();
    }
  }

  /** Events are left out, because they would drown the timeline. */
  private static List<GroupKind> watchable(Collection<RestMapping> mappings) {
    return mappings.stream()
        .filter(mapping -> mapping.verbs().containsAll(List.of("list", "watch")))
        .map(mapping -> mapping.gvk().groupKind())
        .filter(kind -> !kind.kind().equals("Event"))
        .distinct()
        .sorted(comparing(GroupKind::toString))
        .toList();
  }

  private void printKinds(List<GroupKind> kinds) {
    out.println("KINDS");
    List<GroupKind> small = new ArrayList<>();
    for (GroupKind kind : kinds) {
      long count = countOrZero(kind);
      if (count > MOST_OBJECTS) {
        printRow(count, kind, "(too many to watch)");
      } else {
        small.add(kind);
      }
    }
    Map<GroupKind, CacheStatus> statuses = cache.warmUp(small.toArray(GroupKind[]::new));
    statuses.forEach(
        (kind, status) -> {
          if (status.state() == CacheState.PARTIAL) {
            printRow(cache.listVisible(kind).size(), kind, "in " + status.namespaces());
          } else if (status.state() == CacheState.SYNCED) {
            printRow(status.objectCount(), kind, "");
          } else if (status.state() != CacheState.DENIED) {
            print("       ?  " + kind + " " + status);
          }
        });
    long denied = statuses.values().stream().filter(s -> s.state() == CacheState.DENIED).count();
    out.printf(Locale.ROOT, "Empty kinds are left out. %d kinds may not be read.%n", denied);
  }

  /** A kind that cannot be counted is watched all the same, and its status then says why. */
  private long countOrZero(GroupKind kind) {
    try {
      return cache.countDirect(kind).orElse(0);
    } catch (KubernetesClientException e) {
      return 0;
    }
  }

  private void printRow(long count, GroupKind kind, String note) {
    if (count > 0) {
      print(String.format(Locale.ROOT, "%,8d  %s %s", count, kind, note).stripTrailing());
    }
  }

  private void printOwners() {
    out.println();
    out.println("OWNERS");
    List<CachedObject> all =
        cache.statuses().keySet().stream()
            .flatMap(kind -> cache.view(kind).lastKnown().list().stream())
            .toList();
    Set<String> visible = all.stream().map(CachedObject::uid).collect(Collectors.toSet());
    all.stream()
        .filter(object -> object.ownerUids().stream().noneMatch(visible::contains))
        .filter(object -> !childrenOf(object).isEmpty())
        .sorted(BY_NAME)
        .forEach(root -> printTree(root, "  ", new HashSet<>()));
  }

  /** A namespaced owner has children only in its own namespace. */
  private List<CachedObject> childrenOf(CachedObject owner) {
    return owner.uid().isEmpty()
        ? List.of()
        : cache.ownedBy(
            new GenericKubernetesResourceBuilder()
                .withNewMetadata()
                .withNamespace(owner.namespace())
                .withUid(owner.uid())
                .endMetadata()
                .build());
  }

  /** Owner references can form a loop, so an object's children are printed once in a tree. */
  private void printTree(CachedObject object, String indent, Set<String> expanded) {
    print(indent + object);
    if (expanded.add(object.uid())) {
      childrenOf(object).stream()
          .sorted(BY_NAME)
          .forEach(child -> printTree(child, indent + "  ", expanded));
    }
  }

  /** It starts before the first list, so that no change falls between the two. */
  private void recordTimeline() {
    Set<GroupKind> inOverview = new HashSet<>();
    cache.subscribeAll(
        event -> {
          GroupKind kind = event.object().gvk().groupKind();
          if (!printed) {
            inOverview.add(kind);
          }
          if (!event.isInitial() || !inOverview.contains(kind)) {
            LocalTime now = LocalTime.now(ZoneId.systemDefault());
            timeline.add(String.format(Locale.ROOT, "  %tT  %s", now, event));
          }
        });
  }

  private void printTimeline() throws InterruptedException {
    out.println();
    out.println("TIMELINE (Ctrl-C ends it)");
    while (true) {
      print(timeline.take());
    }
  }

  /** Some names may hold any character, and must not steer the terminal. */
  private void print(String line) {
    out.println(CharMatcher.javaIsoControl().replaceFrom(line, '?'));
  }
}
