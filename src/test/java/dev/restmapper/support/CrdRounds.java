package dev.restmapper.support;

import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** One CRD's life, step by step, as a listener must see it. */
public final class CrdRounds {
  private CrdRounds() {}

  /**
   * Plays one round with a pause before each write, and returns the nanoseconds from each write's
   * reply to the listener.
   */
  public static List<Long> play(
      KubernetesClient admin, Mirror mirror, String group, Duration pause) {
    List<Long> delays = new ArrayList<>();
    BiConsumer<Runnable, CustomResourceDefinition[]> step =
        (write, expected) -> {
          Uninterruptibles.sleepUninterruptibly(pause);
          write.run();
          long written = System.nanoTime();
          mirror.awaitExactly(group, expected);
          delays.add(System.nanoTime() - written);
        };
    List<CustomResourceDefinition> lives =
        List.of(
            Crds.widgets(group),
            Crds.of(group, "Widget", "widgets", true, "v1", "v2"),
            Crds.of(group, "Widget", "widgets", true, "-v1", "v2"));
    for (List<CustomResourceDefinition> life :
        List.of(lives, List.of(Crds.of(group, "Widget", "widgetry", false, "v1")))) {
      life.forEach(
          crd ->
              step.accept(
                  () -> admin.resource(crd).serverSideApply(),
                  new CustomResourceDefinition[] {crd}));
      step.accept(() -> admin.resource(life.get(0)).delete(), new CustomResourceDefinition[0]);
    }
    return delays;
  }
}
