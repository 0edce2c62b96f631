package dev.restmapper.internal.discovery;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps discovery order while a document leaves out things that are still believed. */
final class Orders {
  private Orders() {}

  /**
   * Returns {@code listed}, with each of {@code kept} put back behind the item that it followed in
   * {@code before}. Order decides the preferred version and ambiguous names, so a partial document
   * must not change it.
   */
  static <T> List<T> merge(Collection<T> before, Collection<T> listed, Set<T> kept) {
    if (kept.isEmpty()) {
      return List.copyOf(listed);
    }
    Set<T> stillListed = new HashSet<>(listed);
    Map<T, List<T>> followers = new HashMap<>();
    List<T> merged = new ArrayList<>();
    List<T> place = merged;
    for (T item : before) {
      if (kept.contains(item)) {
        place.add(item);
      } else if (stillListed.contains(item)) {
        place = followers.computeIfAbsent(item, key -> new ArrayList<>());
      }
    }
    for (T item : listed) {
      merged.add(item);
      merged.addAll(followers.getOrDefault(item, List.of()));
    }
    return List.copyOf(merged);
  }
}
