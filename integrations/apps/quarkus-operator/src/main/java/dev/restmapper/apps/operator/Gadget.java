package dev.restmapper.apps.operator;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** The primary. */
@Group("apps.example.com")
@Version("v1")
@SuppressWarnings("serial")
public final class Gadget extends CustomResource<Void, Gadget.Status> implements Namespaced {
  /**
   * What the last reconcile saw.
   *
   * @param widgets how many secondaries the gadget has
   * @param injectedMapper whether the operator's client has the mapper that is injected
   */
  public record Status(int widgets, boolean injectedMapper) {}
}
