package dev.restmapper.internal.kinds;

import com.google.common.collect.ImmutableSet;

/** The groups that are compiled into kube-apiserver, and so can differ from server to server. */
public final class BuiltInGroups {
  /** Up to Kubernetes 1.37. Others under k8s.io, such as the Gateway API's, come from CRDs. */
  private static final ImmutableSet<String> WITH_A_DOT =
      ImmutableSet.of(
          "admissionregistration.k8s.io",
          "apiextensions.k8s.io",
          "apiregistration.k8s.io",
          "authentication.k8s.io",
          "authorization.k8s.io",
          "certificates.k8s.io",
          "coordination.k8s.io",
          "discovery.k8s.io",
          "events.k8s.io",
          "flowcontrol.apiserver.k8s.io",
          "internal.apiserver.k8s.io",
          "lifecycle.k8s.io",
          "networking.k8s.io",
          "node.k8s.io",
          "rbac.authorization.k8s.io",
          "resource.k8s.io",
          "scheduling.k8s.io",
          "storage.k8s.io",
          "storagemigration.k8s.io");

  private BuiltInGroups() {}

  /** A CRD's group has to have a dot, so every group without one counts too. */
  public static boolean contains(String group) {
    return !group.contains(".") || WITH_A_DOT.contains(group);
  }
}
