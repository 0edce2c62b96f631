package dev.restmapper.apply;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.restmapper.apply.ObjectReadiness.State;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.patch.MergePatch;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A row for each rule. Most rows patch an object that is ready, so that one rule alone decides. */
class ObjectReadinessTest {
  private static final Instant NOW = Instant.parse("2026-01-01T00:01:00Z");
  private static final String THREE = "replicas: 3, readyReplicas: 3, availableReplicas: 3";
  private static final ImmutableMap<String, String> READY_OBJECTS =
      ImmutableMap.<String, String>builder()
          .put("Widget", "apiVersion: example.com/v1")
          .put(
              "Deployment",
              "apiVersion: apps/v1, spec: {replicas: 3, progressDeadlineSeconds: 600}, status: {updatedReplicas: 3, "
                  + THREE
                  + ", conditions: [{type: Available, status: 'True'}, {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]}")
          .put(
              "StatefulSet",
              "apiVersion: apps/v1, spec: {replicas: 3}, status: {currentReplicas: 3, currentRevision: a, updateRevision: a, "
                  + THREE
                  + "}")
          .put(
              "ReplicaSet",
              "apiVersion: apps/v1, spec: {replicas: 3}, status: {fullyLabeledReplicas: 3, "
                  + THREE
                  + "}")
          .put(
              "DaemonSet",
              "apiVersion: apps/v1, status: {observedGeneration: 2, desiredNumberScheduled: 3, currentNumberScheduled: 3,"
                  + " updatedNumberScheduled: 3, numberAvailable: 3, numberReady: 3}")
          .put(
              "Pod",
              "apiVersion: v1, status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}")
          .put(
              "Job",
              "apiVersion: batch/v1, status: {conditions: [{type: Complete, status: 'True'}]}")
          .put("Service", "apiVersion: v1")
          .put("PersistentVolumeClaim", "apiVersion: v1, status: {phase: Bound}")
          .put("PodDisruptionBudget", "apiVersion: policy/v1")
          .put(
              "CustomResourceDefinition",
              "apiVersion: apiextensions.k8s.io/v1, status: {conditions: [{type: Established, status: 'True'}]}")
          .buildOrThrow();

  private static JsonObject object(String kind, String patch) {
    JsonObject ready =
        Json.parseObject(
            "---\n{kind: %s, metadata: {name: n, generation: 2}, %s}"
                .formatted(kind, READY_OBJECTS.get(kind)));
    return MergePatch.apply(ready, Json.parseObject("---\n{" + patch + "}"));
  }

  @ParameterizedTest(name = "{0} with {3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Widget | READY | ready | status: null
          Widget | TERMINATING | deleted | metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {observedGeneration: 1}
          Widget | IN_PROGRESS | generation is 2 | status: {observedGeneration: 1, conditions: [{type: Stalled, status: 'True'}]}
          Widget | IN_PROGRESS | seen -1 | status: {observedGeneration: -1}
          Widget | READY | ready | status: {observedGeneration: 2}
          Widget | IN_PROGRESS | Busy: wait | status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True', reason: Busy, message: wait}]}
          Widget | FAILED | no quota | status: {conditions: [{type: Stalled, status: 'True', message: no quota}]}
          Widget | READY | ready | status: {conditions: [{type: Stalled, status: 'False'}, {type: Reconciling, status: 'False'}]}
          Widget | READY | ready | status: {conditions: [{type: Ready, status: 'True'}]}
          Widget | IN_PROGRESS | Ready is False | status: {conditions: [{type: Ready, status: 'False'}]}
          Widget | IN_PROGRESS | Ready is Unknown | status: {conditions: [{type: Ready, status: Unknown}]}
          Widget | READY | ready | status: {observedGeneration: abc, conditions: {of: another shape}}
          Job | READY | ready | apiVersion: example.com/v1, status: null
          Deployment | READY | ready | spec: {}
          Deployment | IN_PROGRESS | generation | status: {observedGeneration: 1}
          Deployment | FAILED | Deadline | status: {conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}
          Deployment | IN_PROGRESS | replicas is 0 of 1 | spec: {replicas: null}, status: null
          Deployment | IN_PROGRESS | updatedReplicas is 2 of 3 | status: {updatedReplicas: 2}
          Deployment | IN_PROGRESS | yet to end: 1 | status: {replicas: 4}
          Deployment | IN_PROGRESS | availableReplicas | status: {availableReplicas: 2}
          Deployment | IN_PROGRESS | readyReplicas | status: {readyReplicas: 2}
          Deployment | IN_PROGRESS | ReplicaSet | status: {conditions: [{type: Available, status: 'True'}, {type: Progressing, status: 'True', reason: ReplicaSetUpdated}]}
          Deployment | IN_PROGRESS | It is not available | status: {conditions: [{type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]}
          Deployment | READY | ready | spec: {progressDeadlineSeconds: 2147483647}, status: {conditions: [{type: Available, status: 'True'}]}
          Deployment | READY | ready | spec: {replicas: 0}, status: {replicas: null, readyReplicas: null, availableReplicas: null, updatedReplicas: null}
          StatefulSet | READY | ready | spec: {}
          StatefulSet | READY | ready | spec: {updateStrategy: {type: OnDelete}}, status: null
          StatefulSet | IN_PROGRESS | replicas is 2 | status: {replicas: 2}
          StatefulSet | IN_PROGRESS | readyReplicas | status: {readyReplicas: 2}
          StatefulSet | IN_PROGRESS | yet to end | status: {replicas: 4}
          StatefulSet | IN_PROGRESS | updatedReplicas is 1 of 2 | spec: {updateStrategy: {rollingUpdate: {partition: 1}}}, status: {updatedReplicas: 1}
          StatefulSet | READY | ready | spec: {updateStrategy: {rollingUpdate: {partition: 1}}}, status: {updatedReplicas: 2, updateRevision: b}
          StatefulSet | IN_PROGRESS | currentReplicas | status: {currentReplicas: 2}
          StatefulSet | IN_PROGRESS | revision | status: {updateRevision: b}
          ReplicaSet | READY | ready | spec: {}
          ReplicaSet | IN_PROGRESS | ReplicaFailure | status: {conditions: [{type: ReplicaFailure, status: 'True'}]}
          ReplicaSet | IN_PROGRESS | fullyLabeledReplicas | status: {fullyLabeledReplicas: 2}
          ReplicaSet | IN_PROGRESS | availableReplicas | status: {availableReplicas: 2}
          ReplicaSet | IN_PROGRESS | readyReplicas | status: {readyReplicas: 2}
          ReplicaSet | IN_PROGRESS | yet to end | status: {replicas: 4}
          DaemonSet | READY | ready | spec: {}
          DaemonSet | IN_PROGRESS | not seen | metadata: {generation: null}
          DaemonSet | IN_PROGRESS | not seen | status: {observedGeneration: null}
          DaemonSet | IN_PROGRESS | not seen | status: {desiredNumberScheduled: null}
          DaemonSet | IN_PROGRESS | currentNumberScheduled | status: {currentNumberScheduled: 2}
          DaemonSet | IN_PROGRESS | updatedNumberScheduled | status: {updatedNumberScheduled: 2}
          DaemonSet | IN_PROGRESS | numberAvailable | status: {numberAvailable: 2}
          DaemonSet | IN_PROGRESS | numberReady | status: {numberReady: 2}
          Pod | READY | ready | spec: {}
          Pod | READY | ended | status: {phase: Succeeded, conditions: [{type: Ready, status: 'False'}]}
          Pod | READY | not with success | status: {phase: Failed, conditions: null}
          Pod | IN_PROGRESS | not ready | status: {conditions: null, containerStatuses: [{name: a, state: {waiting: {reason: ContainerCreating}}}]}
          Pod | FAILED | CrashLoopBackOff: b | status: {conditions: null, containerStatuses: [{name: a}, {name: b, state: {waiting: {reason: CrashLoopBackOff}}}]}
          Pod | IN_PROGRESS | pending | status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: SchedulingGated}]}
          Pod | IN_PROGRESS | Unschedulable | metadata: {creationTimestamp: '2026-01-01T00:00:46Z'}, status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}
          Pod | FAILED | Unschedulable | metadata: {creationTimestamp: '2026-01-01T00:00:45Z'}, status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}
          Pod | IN_PROGRESS | phase | status: null
          Job | READY | complete | spec: {}
          Job | IN_PROGRESS | not complete | status: {conditions: null, startTime: '2026-01-01T00:00:00Z', active: 1}
          Job | IN_PROGRESS | suspended | spec: {suspend: true}, status: {conditions: [{type: Suspended, status: 'True'}]}
          Job | FAILED | BackoffLimitExceeded | status: {conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]}
          Service | READY | ready | spec: {}
          Service | IN_PROGRESS | cluster IP | spec: {type: LoadBalancer}
          Service | READY | ready | spec: {type: LoadBalancer, clusterIP: 127.0.0.2}
          PersistentVolumeClaim | READY | ready | spec: {}
          PersistentVolumeClaim | IN_PROGRESS | not bound | status: {phase: Pending}
          PodDisruptionBudget | READY | ready | status: {observedGeneration: 2, conditions: [{type: Ready, status: 'False'}]}
          PodDisruptionBudget | IN_PROGRESS | generation | status: {observedGeneration: 1}
          CustomResourceDefinition | READY | ready | spec: {}
          CustomResourceDefinition | IN_PROGRESS | not established | status: {conditions: [{type: Established, status: 'False', reason: Installing}]}
          CustomResourceDefinition | FAILED | KindConflict | status: {conditions: [{type: NamesAccepted, status: 'False', reason: KindConflict}]}
          CustomResourceDefinition | FAILED | NotAccepted | status: {conditions: [{type: Established, status: 'False', reason: NotAccepted}]}
          """)
  void eachRuleDecides(String kind, State state, String message, String patch) {
    ObjectReadiness readiness = ReadinessRules.judge(object(kind, patch), NOW);
    assertThat(readiness.state()).as(readiness.message()).isEqualTo(state);
    assertThat(readiness.message()).contains(message);
  }

  @ParameterizedTest
  @ValueSource(classes = {Deployment.class, GenericKubernetesResource.class})
  void anObjectMayBeOfAnyClass(Class<? extends HasMetadata> type) {
    assertThat(
            ObjectReadiness.of(
                Json.convert(object("Deployment", "status: {readyReplicas: 2}"), type)))
        .hasToString("IN_PROGRESS: readyReplicas is 2 of 3");
  }
}
