package dev.restmapper.support;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** A handler that notes its events, as {@code add ns/name v1}. */
public final class Events implements ResourceEventHandler<GenericKubernetesResource> {
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();

  private void note(String what, GenericKubernetesResource object) {
    events.add(
        what
            + " "
            + nullToEmpty(object.getMetadata().getNamespace())
            + "/"
            + object.getMetadata().getName()
            + " "
            + GroupVersionKind.of(object).version());
  }

  @Override
  public void onAdd(GenericKubernetesResource object) {
    note("add", object);
  }

  @Override
  public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {
    note("update", after);
  }

  @Override
  public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {
    note(finalStateUnknown ? "lost" : "delete", object);
  }

  public String next() {
    try {
      return requireNonNull(events.poll(60, SECONDS), "no event came");
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public void expect(String... patterns) {
    Stream.of(patterns).forEach(pattern -> assertThat(next()).matches(pattern));
  }

  /** Returns the events that have come and have not been taken. */
  public List<String> takeAll() {
    List<String> taken = new ArrayList<>();
    events.drainTo(taken);
    return taken;
  }
}
