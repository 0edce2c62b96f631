package dev.restmapper.josdk;

import dev.restmapper.mapping.RestMapping;
import java.util.Optional;

/**
 * What a reconcile is told about an optional kind.
 *
 * @param mapping empty if the kind is absent
 * @param usable whether it is served, and the operator has the rights that it needs
 */
record Answer(Optional<RestMapping> mapping, boolean usable) {
  static final Answer ABSENT = new Answer(Optional.empty(), false);
}
