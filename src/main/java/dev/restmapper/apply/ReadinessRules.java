package dev.restmapper.apply;

import static java.util.stream.Collectors.joining;

import dev.restmapper.apply.ObjectReadiness.State;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.manifest.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules of readiness for any kind, and for the built-in kinds that count no replicas. */
final class ReadinessRules {
  static final ObjectReadiness READY = new ObjectReadiness(State.READY, "It is ready");

  /** A new Pod may be unschedulable just until room has been made for it. */
  private static final Duration SCHEDULING_GRACE = Duration.ofSeconds(15);

  private ReadinessRules() {}

  static ObjectReadiness judge(JsonObject object, Instant now) {
    if (!object.meta("deletionTimestamp").isEmpty()) {
      return new ObjectReadiness(State.TERMINATING, "It is being deleted");
    }
    if (object.at("metadata", "generation") instanceof Long generation
        && object.at("status", "observedGeneration") instanceof Long observed
        && !generation.equals(observed)) {
      return inProgress(
          "Its generation is %s, and its controller has seen %s".formatted(generation, observed));
    }
    for (JsonObject condition : object.objects("status", "conditions")) {
      if (is(condition, "Reconciling", "True")) {
        return inProgress(describe(condition));
      }
      if (is(condition, "Stalled", "True")) {
        return failed(describe(condition));
      }
    }
    return byKind(object, now);
  }

  private static ObjectReadiness byKind(JsonObject object, Instant now) {
    return switch (Manifest.kindOf(object.text("apiVersion"), object.text("kind"))
        .groupKind()
        .toString()) {
      case "Deployment.apps" -> ReplicaRules.ofDeployment(object);
      case "StatefulSet.apps" -> ReplicaRules.ofStatefulSet(object);
      case "ReplicaSet.apps" -> ReplicaRules.ofReplicaSet(object);
      case "DaemonSet.apps" -> ReplicaRules.ofDaemonSet(object);
      case "Pod" -> ofPod(object, now);
      case "Job.batch" -> ofJob(object);
      case "Service" -> ofService(object);
      case "PersistentVolumeClaim" ->
          object.text("status", "phase").equals("Bound") ? READY : inProgress("It is not bound");
      case "CustomResourceDefinition.apiextensions.k8s.io" -> ofCrd(object);
      // That its controller has seen its generation is all that a budget can achieve.
      case "PodDisruptionBudget.policy" -> READY;
      default ->
          condition(object, "Ready", "False")
              .or(() -> condition(object, "Ready", "Unknown"))
              .map(condition -> inProgress(describe(condition)))
              .orElse(READY);
    };
  }

  private static ObjectReadiness ofPod(JsonObject pod, Instant now) {
    return switch (pod.text("status", "phase")) {
      case "Succeeded" -> new ObjectReadiness(State.READY, "It has ended");
      case "Failed" -> new ObjectReadiness(State.READY, "It has ended, but not with success");
      case "Running" -> condition(pod, "Ready", "True").isPresent() ? READY : ofUnreadyPod(pod);
      case "Pending" ->
          condition(pod, "PodScheduled", "False")
              .filter(condition -> condition.text("reason").equals("Unschedulable"))
              .map(
                  condition ->
                      isNew(pod, now)
                          ? inProgress(describe(condition))
                          : failed(describe(condition)))
              .orElse(inProgress("It is pending"));
      default -> inProgress("Its phase is not known");
    };
  }

  private static boolean isNew(JsonObject pod, Instant now) {
    String created = pod.meta("creationTimestamp");
    return !created.isEmpty() && now.isBefore(Instant.parse(created).plus(SCHEDULING_GRACE));
  }

  private static ObjectReadiness ofUnreadyPod(JsonObject pod) {
    String crashing =
        pod.objects("status", "containerStatuses").stream()
            .filter(
                container ->
                    container.text("state", "waiting", "reason").equals("CrashLoopBackOff"))
            .map(container -> container.text("name"))
            .collect(joining(", "));
    return crashing.isEmpty()
        ? inProgress("It runs, but is not ready")
        : failed("Containers in CrashLoopBackOff: " + crashing);
  }

  private static ObjectReadiness ofJob(JsonObject job) {
    if (condition(job, "Complete", "True").isPresent()) {
      return new ObjectReadiness(State.READY, "It is complete");
    }
    return condition(job, "Failed", "True")
        .map(condition -> failed(describe(condition)))
        .orElse(
            inProgress(job.isTrue("spec", "suspend") ? "It is suspended" : "It is not complete"));
  }

  private static ObjectReadiness ofService(JsonObject service) {
    return service.text("spec", "type").equals("LoadBalancer")
            && service.text("spec", "clusterIP").isEmpty()
        ? inProgress("It has no cluster IP")
        : READY;
  }

  private static ObjectReadiness ofCrd(JsonObject crd) {
    return condition(crd, "NamesAccepted", "False")
        .or(
            () ->
                condition(crd, "Established", "False")
                    .filter(c -> !c.text("reason").equals("Installing")))
        .map(condition -> failed(describe(condition)))
        .orElse(
            condition(crd, "Established", "True").isPresent()
                ? READY
                : inProgress("It is not established"));
  }

  static Optional<JsonObject> condition(JsonObject object, String type, String status) {
    return object.objects("status", "conditions").stream()
        .filter(c -> is(c, type, status))
        .findFirst();
  }

  private static boolean is(JsonObject condition, String type, String status) {
    return condition.text("type").equals(type) && condition.text("status").equals(status);
  }

  static String describe(JsonObject condition) {
    return Stream.of(
            condition.text("type") + " is " + condition.text("status"),
            condition.text("reason"),
            condition.text("message"))
        .filter(part -> !part.isEmpty())
        .collect(joining(": "));
  }

  static ObjectReadiness inProgress(String message) {
    return new ObjectReadiness(State.IN_PROGRESS, message);
  }

  static ObjectReadiness failed(String message) {
    return new ObjectReadiness(State.FAILED, message);
  }
}
