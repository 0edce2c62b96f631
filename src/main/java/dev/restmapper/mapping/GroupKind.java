package dev.restmapper.mapping;

import static java.util.Objects.requireNonNull;

/**
 * A kind in any version of its group.
 *
 * @param group the API group; {@code ""} is the core group
 * @param kind the kind, such as {@code Deployment}
 */
public record GroupKind(String group, String kind) {
  /**
   * Creates the value.
   *
   * @param group the API group
   * @param kind the kind
   * @throws NullPointerException if a part is null
   */
  public GroupKind {
    requireNonNull(group, "group");
    requireNonNull(kind, "kind");
  }

  /** Returns {@code Deployment.apps}, or just the kind in the core group. */
  @Override
  public String toString() {
    return group.isEmpty() ? kind : kind + "." + group;
  }
}
