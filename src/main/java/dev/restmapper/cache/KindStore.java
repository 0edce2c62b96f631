package dev.restmapper.cache;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one kind, and its handlers. It outlives the kind's informers, so handlers hear of
 * real differences only, whichever informer reports them, and always after reads can see them.
 */
final class KindStore {
  private final Map<String, Map<String, Stored>> byNamespace = new TreeMap<>();
  private final List<Subscriber> subscribers = new ArrayList<>();

  synchronized void subscribe(Subscriber subscriber) {
    subscribers.add(subscriber);
    list(null).forEach(subscriber::added);
  }

  synchronized void unsubscribe(Subscriber subscriber) {
    subscribers.remove(subscriber);
    subscriber.close();
  }

  synchronized boolean hasSubscribers() {
    return !subscribers.isEmpty();
  }

  /** Returns the object that was there. */
  synchronized @Nullable Stored put(Stored object) {
    Stored old =
        byNamespace
            .computeIfAbsent(object.namespace, key -> new TreeMap<>())
            .put(object.name, object);
    for (Subscriber subscriber : subscribers) {
      if (old == null) {
        subscriber.added(object);
      } else if (!old.uid.equals(object.uid)) {
        subscriber.deleted(old, true);
        subscriber.added(object);
      } else if (!old.resourceVersion.equals(object.resourceVersion)
          || !old.apiVersion.equals(object.apiVersion)) {
        subscriber.updated(old, object);
      }
    }
    return old;
  }

  /**
   * Returns the object that was there.
   *
   * @param finalState the object as it was deleted, if a watch saw that
   */
  synchronized @Nullable Stored remove(String namespace, String name, @Nullable Stored finalState) {
    Map<String, Stored> objects = byNamespace.get(namespace);
    Stored old = objects == null ? null : objects.remove(name);
    if (old != null) {
      byNamespace.remove(namespace, Map.of());
      subscribers.forEach(
          subscriber ->
              subscriber.deleted(requireNonNullElse(finalState, old), finalState == null));
    }
    return old;
  }

  /** Tells the handlers that every object is gone. */
  synchronized void deleteAll() {
    list(null).forEach(object -> remove(object.namespace, object.name, null));
  }

  /** Forgets objects and handlers, and tells nobody. */
  synchronized void discard() {
    List.copyOf(subscribers).forEach(this::unsubscribe);
    byNamespace.clear();
  }

  synchronized @Nullable Stored get(String namespace, String name) {
    return byNamespace.getOrDefault(namespace, Map.of()).get(name);
  }

  /** The objects of one namespace, or of all for null, by namespace and name. */
  synchronized List<Stored> list(@Nullable String namespace) {
    return scope(namespace).flatMap(objects -> objects.values().stream()).toList();
  }

  synchronized int count(@Nullable String namespace) {
    return scope(namespace).mapToInt(Map::size).sum();
  }

  private Stream<Map<String, Stored>> scope(@Nullable String namespace) {
    return namespace == null
        ? byNamespace.values().stream()
        : Stream.of(byNamespace.getOrDefault(namespace, Map.of()));
  }
}
