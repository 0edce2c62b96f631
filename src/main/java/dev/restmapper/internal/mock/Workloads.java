package dev.restmapper.internal.mock;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.apply.Ownership;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * While it is on, gives each new generation of a workload the status that it would reach on a
 * healthy cluster. A status that a test then writes stays until the next generation.
 */
final class Workloads {
  private static final ImmutableSet<String> WITH_REPLICAS =
      ImmutableSet.of("deployments.apps", "replicasets.apps", "statefulsets.apps");

  private final Store store;
  private final Set<ObjectKey> pending = new LinkedHashSet<>();
  private boolean on;

  Workloads(Store store) {
    this.store = store;
    store.observe(
        change -> {
          if (on) {
            pending.add(change.key());
          }
        });
  }

  void setOn(boolean on) {
    this.on = on;
    if (on) {
      store.all("").forEach(object -> pending.add(object.key()));
    }
  }

  /** fabric8 takes no workload for ready unless it has the replicas that a server fills in. */
  JsonObject withReplicas(ResourceType type, JsonObject object) {
    return on && WITH_REPLICAS.contains(type.name()) && object.at("spec", "replicas") == null
        ? object.withAt(List.of("spec", "replicas"), 1)
        : object;
  }

  void run() {
    for (ObjectKey key : List.copyOf(pending)) {
      StoredObject object = store.get(key);
      if (object != null && !object.isTerminating()) {
        ResourceType type = object.type();
        JsonObject live = withReplicas(type, object.json());
        ReadyStatus.nextOf(type.name(), live).ifPresent(status -> write(type, live, status));
      }
    }
    pending.clear();
  }

  private void write(ResourceType type, JsonObject live, JsonObject status) {
    Ownership controller =
        Ownership.now(type.schema(), type.apiVersion(), "status", "kube-controller-manager");
    store.put(new StoredObject(type, controller.update(live, live.with("status", status))));
  }
}
