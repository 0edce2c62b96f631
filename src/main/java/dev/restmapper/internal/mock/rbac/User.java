package dev.restmapper.internal.mock.rbac;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;

/** Whom a request is from. */
public record User(String name, ImmutableSet<String> groups) {
  private static final String MASTERS = "system:masters";
  private static final String AUTHENTICATED = "system:authenticated";
  private static final String UNAUTHENTICATED = "system:unauthenticated";
  private static final String SERVICE_ACCOUNT = "system:serviceaccount:";

  public static final User ADMINISTRATOR =
      new User("fabric8-mock-server-user", ImmutableSet.of(MASTERS, AUTHENTICATED));

  /** With the groups that a server adds. A service account gets its own only if none is named. */
  public static User impersonated(String name, List<String> named) {
    ImmutableSet.Builder<String> groups = ImmutableSet.<String>builder().addAll(named);
    List<String> parts = Splitter.on(':').splitToList(name);
    if (named.isEmpty() && name.startsWith(SERVICE_ACCOUNT) && parts.size() == 4) {
      groups.add("system:serviceaccounts", "system:serviceaccounts:" + parts.get(2));
    }
    if (!named.contains(UNAUTHENTICATED)) {
      groups.add(name.equals("system:anonymous") ? UNAUTHENTICATED : AUTHENTICATED);
    }
    return new User(name, groups.build());
  }

  public boolean isAdministrator() {
    return groups.contains(MASTERS);
  }

  /** A service account with no namespace is in that of the binding. */
  boolean is(JsonObject subject, String bindingNamespace) {
    String named = subject.text("name");
    String namespace =
        subject.text("namespace").isEmpty() ? bindingNamespace : subject.text("namespace");
    return switch (subject.text("kind")) {
      case "User" -> named.equals(name);
      case "Group" -> groups.contains(named);
      case "ServiceAccount" -> name.equals(SERVICE_ACCOUNT + namespace + ":" + named);
      default -> false;
    };
  }
}
