package dev.restmapper.cache;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one kind, and who hears of their changes. It is guarded by the kind's lock, apart
 * from {@link #read} and {@link #ownedBy}.
 *
 * <p>It outlives the kind's watches, so subscribers hear of real differences only, whichever watch
 * reports them. It also keeps the objects of a scope that may no longer be read, because nobody can
 * tell whether those are gone. They are withheld from a subscriber that comes later, until a list
 * shows them to be there.
 */
final class KindStore {
  private volatile ObjectIndex objects = new ObjectIndex();

  /** Each subscriber, with the stored objects that it has not been told of. */
  private final Map<Subscriber, Set<CachedObject>> withheld = new LinkedHashMap<>();

  /** Where a list has ended, and no refusal has come since. */
  private final Coverage followed = new Coverage();

  /** Where a list has ever ended. Anything found elsewhere was there already. */
  private final Coverage everListed = new Coverage();

  ObjectIndex objects() {
    return objects;
  }

  <T> T read(Function<ObjectIndex, T> reader) {
    return objects.read(reader);
  }

  List<CachedObject> ownedBy(String uid) {
    return read(index -> index.withKey(IndexKey.owner(uid))).stream()
        .filter(followed::covers)
        .toList();
  }

  void subscribe(Subscriber subscriber) {
    List<CachedObject> shown = new ArrayList<>();
    Set<CachedObject> hidden = ObjectIndex.newObjectSet();
    objects.list(null).forEach(object -> (followed.covers(object) ? shown : hidden).add(object));
    withheld.put(subscriber, hidden);
    subscriber.replay(shown);
  }

  void unsubscribe(Subscriber subscriber) {
    withheld.remove(subscriber);
  }

  boolean hasSubscribers() {
    return !withheld.isEmpty();
  }

  /** Stores an object unless it is unchanged, and returns the one that had its name. */
  Optional<CachedObject> put(CachedObject object) {
    Optional<CachedObject> found = objects.get(object.namespace(), object.name());
    CachedObject old = found.orElse(null);
    if (old != null && old.isRepeatedBy(object)) {
      return found;
    }
    if (old != null && old.uid().equals(object.uid())) {
      CachedObject changed = object.succeeding(old);
      objects.put(changed);
      CacheEvent update = CacheEvent.updated(old, changed);
      withheld.forEach(
          (subscriber, hidden) ->
              subscriber.send(hidden.remove(old) ? CacheEvent.added(changed, true) : update));
    } else {
      found.ifPresent(replaced -> remove(replaced, null));
      objects.put(object);
      CacheEvent add = CacheEvent.added(object, !everListed.covers(object));
      withheld.keySet().forEach(subscriber -> subscriber.send(add));
    }
    return found;
  }

  void delete(CachedObject finalState) {
    objects
        .get(finalState.namespace(), finalState.name())
        .ifPresent(old -> remove(old, finalState.hasFailed() ? old : finalState));
  }

  /**
   * Ends the list of one namespace, or of the whole cluster for null.
   *
   * @param missing the stored objects of that scope which the list did not have
   */
  void listEnded(@Nullable String scope, Collection<CachedObject> missing) {
    removeInOrder(missing);
    followed.add(scope);
    everListed.add(scope);
    withheld.forEach(
        (subscriber, hidden) -> {
          List<CachedObject> confirmed = hidden.stream().filter(followed::covers).toList();
          confirmed.forEach(hidden::remove);
          subscriber.replay(confirmed);
        });
  }

  void refused(@Nullable String scope) {
    followed.remove(scope);
  }

  void followNothing() {
    followed.clear();
  }

  /**
   * Drops every object, and then tells the subscribers.
   *
   * @param beforeEvents runs in between, so that a subscriber finds its effect
   */
  void deleteAll(Runnable beforeEvents) {
    List<CachedObject> gone = objects.list(null);
    forgetObjects();
    beforeEvents.run();
    removeInOrder(gone);
  }

  /** Forgets objects and subscribers, and tells nobody. */
  void discard() {
    withheld.clear();
    forgetObjects();
  }

  private void forgetObjects() {
    objects = new ObjectIndex();
    followed.clear();
    everListed.clear();
  }

  private void removeInOrder(Collection<CachedObject> gone) {
    gone.stream()
        .sorted(CachedObject.BY_NAMESPACE_AND_NAME)
        .forEachOrdered(object -> remove(object, null));
  }

  private void remove(CachedObject stored, @Nullable CachedObject finalState) {
    objects.remove(stored);
    CacheEvent event =
        CacheEvent.deleted(requireNonNullElse(finalState, stored), finalState == null);
    withheld.forEach(
        (subscriber, hidden) -> {
          if (!hidden.remove(stored)) {
            subscriber.send(event);
          }
        });
  }
}
