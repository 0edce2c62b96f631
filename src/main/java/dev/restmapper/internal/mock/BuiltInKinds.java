package dev.restmapper.internal.mock;

import dev.restmapper.internal.wire.Releases;
import dev.restmapper.mapping.RestMapping;
import java.util.List;

/** The mock's built-in kinds. They must be of the release that its table of types is from. */
public final class BuiltInKinds {
  public static final String RELEASE = "1.34";

  private BuiltInKinds() {}

  public static List<RestMapping> all() {
    return Releases.snapshot(RELEASE).mappings();
  }
}
