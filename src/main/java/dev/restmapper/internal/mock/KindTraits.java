package dev.restmapper.internal.mock;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.internal.mock.rbac.Roles;
import dev.restmapper.internal.mock.validation.NameRule;

/** How built-in kinds differ in the writes that they take. Custom kinds are all alike. */
final class KindTraits {
  private static final ImmutableSet<String> CREATED_BY_PUT =
      ImmutableSet.of(
          "ClusterRole",
          "ClusterRoleBinding",
          "Endpoints",
          "Event",
          "Lease",
          "LimitRange",
          "Role",
          "RoleBinding",
          "RuntimeClass",
          "Service");

  private static final ImmutableSet<String> UPDATED_ONLY_WITH_A_VERSION =
      ImmutableSet.of(
          "CSIDriver",
          "CSINode",
          "CustomResourceDefinition",
          "Lease",
          "MutatingWebhookConfiguration",
          "PodDisruptionBudget",
          "RuntimeClass",
          "ValidatingWebhookConfiguration");

  private static final ImmutableSet<String> WITH_ANY_NAME =
      ImmutableSet.of(
          "APIService", "CertificateSigningRequest", "IPAddress", "PodDisruptionBudget");

  private static final ImmutableSet<String> GROUPS_WITH_ANY_FINALIZER =
      ImmutableSet.of(
          "admissionregistration.k8s.io",
          "apiextensions.k8s.io",
          "apiregistration.k8s.io",
          "coordination.k8s.io",
          "node.k8s.io",
          "policy");

  private KindTraits() {}

  static boolean isCreatedByPut(ResourceType type) {
    return type.builtIn() && CREATED_BY_PUT.contains(type.kind());
  }

  static boolean isUpdatedOnlyWithAVersion(ResourceType type) {
    return !type.builtIn() || UPDATED_ONLY_WITH_A_VERSION.contains(type.kind());
  }

  static boolean needsFinalizerDomains(ResourceType type) {
    return type.builtIn()
        && !GROUPS_WITH_ANY_FINALIZER.contains(type.group())
        && !type.name().equals("events");
  }

  static NameRule nameRule(ResourceType type) {
    if (type.builtIn()
        && (type.group().equals(Roles.GROUP) || WITH_ANY_NAME.contains(type.kind()))) {
      return NameRule.PATH_SEGMENT;
    }
    return switch (type.name()) {
      case "events" -> NameRule.PATH_SEGMENT;
      case "namespaces", "statefulsets.apps" -> NameRule.DNS_LABEL;
      case "cronjobs.batch" -> NameRule.CRON_JOB;
      case "services" -> NameRule.DNS_1035_LABEL;
      default -> NameRule.SUBDOMAIN;
    };
  }
}
