package dev.restmapper.internal.mock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.schema.Defaulting;
import dev.restmapper.internal.mock.schema.Forms;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.Base64;

/** What a server does to the objects of particular kinds when it stores them. */
final class KindRules {
  /** The built-in kinds that have a generation. Every custom kind has one. */
  private static final ImmutableSet<String> WITH_GENERATION =
      ImmutableSet.of(
          "CronJob",
          "CustomResourceDefinition",
          "DaemonSet",
          "Deployment",
          "DeviceClass",
          "EndpointSlice",
          "FlowSchema",
          "Ingress",
          "IngressClass",
          "Job",
          "MutatingWebhookConfiguration",
          "NetworkPolicy",
          "Pod",
          "PodDisruptionBudget",
          "PodTemplate",
          "PriorityClass",
          "PriorityLevelConfiguration",
          "ReplicaSet",
          "ReplicationController",
          "ResourceSlice",
          "StatefulSet",
          "ValidatingAdmissionPolicy",
          "ValidatingAdmissionPolicyBinding",
          "ValidatingWebhookConfiguration");

  /** The built-in kinds whose delete is answered with the object, and not with a Status. */
  private static final ImmutableSet<String> RETURNED_WHEN_DELETED =
      ImmutableSet.of(
          "Namespace",
          "PersistentVolume",
          "PersistentVolumeClaim",
          "Pod",
          "PodTemplate",
          "ResourceQuota",
          "Service",
          "ServiceAccount");

  private KindRules() {}

  static boolean isReturnedWhenDeleted(ResourceType type) {
    return type.builtIn() && RETURNED_WHEN_DELETED.contains(type.kind());
  }

  /** The object with the generation that follows from the live one, which is empty for a create. */
  static JsonObject withGeneration(ResourceType type, JsonObject live, JsonObject object) {
    if (type.builtIn() && !WITH_GENERATION.contains(type.kind())) {
      return object;
    }
    boolean same = !live.isEmpty() && desiredState(type, live).equals(desiredState(type, object));
    return object.withMeta("generation", live.number("metadata", "generation") + (same ? 0 : 1));
  }

  private static JsonObject desiredState(ResourceType type, JsonObject object) {
    JsonObject state = Forms.padded(object.with("metadata", null), type.schema());
    // A Deployment passes its annotations on to its ReplicaSets, so they count.
    if (type.name().equals("deployments.apps")) {
      state = state.withFieldOf(object, "metadata", "annotations");
    }
    return type.has("status") ? state.with("status", null) : state;
  }

  /** Moves a Secret's {@code stringData}, which can only be written, into its {@code data}. */
  static JsonObject withSecretData(ResourceType type, JsonObject object) {
    if (!type.name().equals("secrets") || !object.containsKey("stringData")) {
      return object;
    }
    JsonObject encoded =
        object
            .object("stringData")
            .mapValues(
                (key, text) -> Base64.getEncoder().encodeToString(text.toString().getBytes(UTF_8)));
    return object.with("stringData", null).with("data", object.object("data").withAll(encoded));
  }

  /** The defaults that a write gets. Of the built-in kinds, only these two have any here. */
  static JsonObject withDefaults(ResourceType type, JsonObject object) {
    return switch (type.name()) {
      case ResourceType.NAMESPACES -> Namespaces.withNameLabel(object);
      case ResourceType.CRDS -> CrdStatus.withDefaultNames(readable(object));
      default -> type.builtIn() ? object : Defaulting.fill(object, type.openApi());
    };
  }

  /** The catalog reads a CRD through fabric8's class. */
  private static JsonObject readable(JsonObject crd) {
    try {
      var unused = Json.convert(crd, CustomResourceDefinition.class);
      return crd;
    } catch (RuntimeException e) {
      throw ApiError.badRequest(
          "the CRD cannot be read: " + Throwables.getRootCause(e).getMessage());
    }
  }

  /** A built-in kind's status is there from the start, and for most kinds is empty. */
  static JsonObject withStatus(ResourceType type, Facet facet, JsonObject object) {
    if (type.name().equals(ResourceType.CRDS)) {
      return facet.subresource().isEmpty() ? CrdStatus.withStorageVersion(object) : object;
    }
    if (type.name().equals(ResourceType.NAMESPACES)) {
      return Namespaces.withPhase(object);
    }
    return type.builtIn() && !object.containsKey("status")
        ? object.withFieldOf(Forms.padded(JsonObject.EMPTY, type.schema()), "status")
        : object;
  }
}
