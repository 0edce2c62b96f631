package dev.restmapper.internal.mock;

import com.google.common.collect.Maps;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.Optional;

/** The status of each kind of workload when all has gone well, on a cluster with one node. */
final class ReadyStatus {
  private ReadyStatus() {}

  /** Empty for any other resource, and if the object's status is up to date. */
  static Optional<JsonObject> nextOf(String resource, JsonObject object) {
    if (resource.equals("jobs.batch")) {
      return hasEnded(object) || object.isTrue("spec", "suspend")
          ? Optional.empty()
          : Optional.of(ofJob(object));
    }
    long generation = object.number("metadata", "generation");
    long replicas = object.number("spec", "replicas");
    if (object.number("status", "observedGeneration") == generation) {
      return Optional.empty();
    }
    JsonObject status =
        switch (resource) {
          case "deployments.apps" -> ofDeployment(replicas);
          case "statefulsets.apps" -> ofStatefulSet(replicas, object);
          case "replicasets.apps" -> running(replicas, "fullyLabeledReplicas");
          case "daemonsets.apps" -> ofDaemonSet();
          default -> null;
        };
    return Optional.ofNullable(status).map(ready -> ready.with("observedGeneration", generation));
  }

  private static JsonObject ofDeployment(long replicas) {
    return running(replicas, "updatedReplicas")
        .with(
            "conditions",
            List.of(
                condition("Available", "MinimumReplicasAvailable"),
                condition("Progressing", "NewReplicaSetAvailable")));
  }

  private static JsonObject ofStatefulSet(long replicas, JsonObject object) {
    String revision =
        object.meta("name")
            + "-"
            + Integer.toHexString(object.object("spec", "template").hashCode());
    return running(replicas, "updatedReplicas")
        .with("currentReplicas", replicas)
        .with("currentRevision", revision)
        .with("updateRevision", revision);
  }

  private static JsonObject ofDaemonSet() {
    return each(
            1,
            "desiredNumberScheduled",
            "currentNumberScheduled",
            "updatedNumberScheduled",
            "numberReady",
            "numberAvailable")
        .with("numberMisscheduled", 0);
  }

  private static JsonObject ofJob(JsonObject job) {
    return JsonObject.EMPTY
        .with("succeeded", job.object("spec").getOrDefault("completions", 1))
        .with("startTime", Json.now())
        .with("completionTime", Json.now())
        .with(
            "conditions",
            List.of(
                condition("SuccessCriteriaMet", "CompletionsReached"),
                condition("Complete", "CompletionsReached")));
  }

  private static boolean hasEnded(JsonObject job) {
    return job.objects("status", "conditions").stream()
        .anyMatch(condition -> List.of("Complete", "Failed").contains(condition.text("type")));
  }

  private static JsonObject running(long replicas, String alsoIn) {
    return each(replicas, "replicas", "readyReplicas", "availableReplicas", alsoIn);
  }

  private static JsonObject each(long count, String... fields) {
    return JsonObject.of(Maps.toMap(List.of(fields), field -> count));
  }

  private static JsonObject condition(String type, String reason) {
    return JsonObject.EMPTY
        .with("type", type)
        .with("status", "True")
        .with("reason", reason)
        .with("lastTransitionTime", Json.now());
  }
}
