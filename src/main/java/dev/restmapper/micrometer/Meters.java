package dev.restmapper.micrometer;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;

/** What the binders share. */
final class Meters {
  private Meters() {}

  /** Removes a meter and returns its full name. A registry would ignore a second one like it. */
  static String vacate(MeterRegistry registry, String name, Tags withTags) {
    Meter.Id id = new Meter.Id("restmapper." + name, withTags, null, null, Meter.Type.OTHER);
    registry.removeByPreFilterId(id);
    return id.getName();
  }
}
