package dev.restmapper.apply;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Random applies and deletes on the mock, among faults, overlaps, changing CRDs and other people's
 * objects.
 */
class ApplySetPropertyTest {
  @Property(seed = "24", tries = 15, shrinking = ShrinkingMode.OFF)
  void nothingOutsideTheSetIsDeletedAndOneGoodApplyLeavesExactlyTheSet(@ForAll long seed) {
    try (RandomCluster cluster = new RandomCluster(new Random(seed))) {
      for (int step = 0; step < 20; step++) {
        cluster.step();
        cluster.checkNothingIsLostOrLeaked();
      }
      cluster.applyWell();
    }
  }
}
