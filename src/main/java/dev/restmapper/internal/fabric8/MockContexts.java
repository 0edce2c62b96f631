package dev.restmapper.internal.fabric8;

import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;

/** Tells from the name of its context whether a mock server has made a client's config. */
public final class MockContexts {
  public static final String OURS = "restmapper-mock-server-context";
  private static final String FABRIC8S = "fabric8-mock-server-context";

  private MockContexts() {}

  public static boolean isAnyMock(Config config) {
    return isFabric8s(config) || isOurs(config);
  }

  static boolean isOurs(Config config) {
    return has(config, OURS);
  }

  public static boolean isFabric8s(Config config) {
    return has(config, FABRIC8S);
  }

  private static boolean has(Config config, String name) {
    NamedContext context = config.getCurrentContext();
    return context != null && name.equals(context.getName());
  }
}
