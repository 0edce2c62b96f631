package dev.restmapper.support;

import java.lang.management.ManagementFactory;

/** Measures the heap. */
public final class Heap {
  private Heap() {}

  /** The bytes in use after full collections. */
  public static long live() {
    var memory = ManagementFactory.getMemoryMXBean();
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 5; i++) {
      memory.gc();
      least =
          Math.min(
              least,
              ManagementFactory.getMemoryPoolMXBeans().stream()
                  .filter(pool -> pool.getCollectionUsage() != null)
                  .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                  .sum());
    }
    return least;
  }
}
