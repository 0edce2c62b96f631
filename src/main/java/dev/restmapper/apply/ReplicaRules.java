package dev.restmapper.apply;

import static dev.restmapper.apply.ReadinessRules.READY;
import static dev.restmapper.apply.ReadinessRules.condition;
import static dev.restmapper.apply.ReadinessRules.describe;
import static dev.restmapper.apply.ReadinessRules.failed;
import static dev.restmapper.apply.ReadinessRules.inProgress;

import dev.restmapper.internal.json.JsonObject;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules of readiness for the workloads that count their Pods. */
final class ReplicaRules {
  private ReplicaRules() {}

  static ObjectReadiness ofDeployment(JsonObject deployment) {
    Optional<JsonObject> progress =
        deployment.objects("status", "conditions").stream()
            .filter(condition -> condition.text("type").equals("Progressing"))
            .findFirst();
    String reason = progress.map(condition -> condition.text("reason")).orElse("");
    if (reason.equals("ProgressDeadlineExceeded")) {
      return failed(describe(progress.orElseThrow()));
    }
    // With no deadline, the controller sets no such condition.
    boolean hasDeadline =
        deployment.at("spec", "progressDeadlineSeconds") instanceof Long seconds
            && seconds != Integer.MAX_VALUE;
    boolean rolledOut =
        !hasDeadline
            || (reason.equals("NewReplicaSetAvailable")
                && condition(deployment, "Progressing", "True").isPresent());
    return replicasAmiss(
            deployment, "replicas", "updatedReplicas", "availableReplicas", "readyReplicas")
        .or(() -> unless(rolledOut, "Its new ReplicaSet is not available"))
        .or(
            () ->
                unless(
                    condition(deployment, "Available", "True").isPresent(), "It is not available"))
        .orElse(READY);
  }

  static ObjectReadiness ofStatefulSet(JsonObject set) {
    if (set.text("spec", "updateStrategy", "type").equals("OnDelete")) {
      return READY;
    }
    return replicasAmiss(set, "replicas", "readyReplicas").or(() -> updateAmiss(set)).orElse(READY);
  }

  private static Optional<ObjectReadiness> updateAmiss(JsonObject set) {
    if (set.at("spec", "updateStrategy", "rollingUpdate", "partition") instanceof Long partition) {
      return tooFew(set, replicasOf(set) - partition, "updatedReplicas");
    }
    boolean updated =
        set.text("status", "currentRevision").equals(set.text("status", "updateRevision"));
    return tooFew(set, replicasOf(set), "currentReplicas")
        .or(() -> unless(updated, "Its current revision is not yet the updated one"));
  }

  static ObjectReadiness ofReplicaSet(JsonObject set) {
    return condition(set, "ReplicaFailure", "True")
        .map(condition -> inProgress(describe(condition)))
        .or(() -> replicasAmiss(set, "fullyLabeledReplicas", "availableReplicas", "readyReplicas"))
        .orElse(READY);
  }

  static ObjectReadiness ofDaemonSet(JsonObject set) {
    if (set.at("metadata", "generation") == null
        || set.at("status", "observedGeneration") == null
        || set.at("status", "desiredNumberScheduled") == null) {
      return inProgress("Its controller has not seen it");
    }
    return tooFew(
            set,
            set.number("status", "desiredNumberScheduled"),
            "currentNumberScheduled",
            "updatedNumberScheduled",
            "numberAvailable",
            "numberReady")
        .orElse(READY);
  }

  private static long replicasOf(JsonObject workload) {
    return workload.at("spec", "replicas") instanceof Long replicas ? replicas : 1;
  }

  /** Empty if each count has reached the wanted replicas, and no Pod is left over. */
  private static Optional<ObjectReadiness> replicasAmiss(JsonObject workload, String... counts) {
    long surplus = workload.number("status", "replicas") - replicasOf(workload);
    return tooFew(workload, replicasOf(workload), counts)
        .or(() -> unless(surplus <= 0, "Pods that have yet to end: " + surplus));
  }

  private static Optional<ObjectReadiness> tooFew(
      JsonObject workload, long wanted, String... counts) {
    return Stream.of(counts)
        .filter(count -> workload.number("status", count) < wanted)
        .findFirst()
        .map(
            count ->
                inProgress(
                    "%s is %s of %s".formatted(count, workload.number("status", count), wanted)));
  }

  private static Optional<ObjectReadiness> unless(boolean fine, String message) {
    return fine ? Optional.empty() : Optional.of(inProgress(message));
  }
}
