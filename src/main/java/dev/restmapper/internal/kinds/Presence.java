package dev.restmapper.internal.kinds;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import java.util.Optional;

/**
 * Whether a kind is served. Code that acts on an absence takes one of these from {@link
 * MapperInternals}, because an empty result of {@code find} or of a snapshot proves nothing.
 */
public sealed interface Presence {
  /** Gives the mapping, or empty if the kind is proven absent. It throws if neither is known. */
  default Optional<RestMapping> mappingOrProvenAbsent() {
    return this instanceof Absent ? Optional.empty() : Optional.of(orElseThrow());
  }

  /** Gives the mapping, or throws what {@code mappingFor} would. */
  RestMapping orElseThrow();

  /** A server lists it. */
  record Served(RestMapping mapping) implements Presence {
    @Override
    public RestMapping orElseThrow() {
      return mapping;
    }
  }

  /** It is proven not to be served. */
  record Absent(NoMatchException reason) implements Presence {
    @Override
    public RestMapping orElseThrow() {
      throw reason;
    }
  }

  /**
   * It is not known.
   *
   * @param outage true if something has failed, and false if discovery has only not been read yet
   */
  record Unknown(DiscoveryUnavailableException reason, boolean outage) implements Presence {
    @Override
    public RestMapping orElseThrow() {
      throw reason;
    }
  }
}
