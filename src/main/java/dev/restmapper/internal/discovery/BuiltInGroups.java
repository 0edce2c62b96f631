package dev.restmapper.internal.discovery;

import java.util.regex.Pattern;

/** The groups that are compiled into kube-apiserver, and so can differ from server to server. */
final class BuiltInGroups {
  /** Other groups under k8s.io, such as the Gateway API's, are defined by CRDs or APIServices. */
  private static final Pattern NAMES =
      Pattern.compile(
          "(admissionregistration|apiextensions|apiregistration|authentication|authorization"
              + "|certificates|coordination|discovery|events|flowcontrol\\.apiserver"
              + "|internal\\.apiserver|networking|node|rbac\\.authorization|resource|scheduling"
              + "|storage|storagemigration)\\.k8s\\.io");

  private BuiltInGroups() {}

  /** A CRD's group has to have a dot, so every group without one counts too. */
  static boolean contains(String group) {
    return !group.contains(".") || NAMES.matcher(group).matches();
  }
}
