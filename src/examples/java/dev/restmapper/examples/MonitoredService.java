package dev.restmapper.examples;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** Asks for the Service of the same name to be monitored, and shown on a dashboard. */
@Group("example.com")
@Version("v1")
@SuppressWarnings("serial")
public final class MonitoredService
    extends CustomResource<MonitoredService.Spec, MonitoredService.Status> implements Namespaced {
  public record Spec(String interval, String dashboard) {}

  public record Status(boolean monitored, long observedGeneration) {}

  static MonitoredService named(String namespace, String name) {
    MonitoredService service = new MonitoredService();
    service.setMetadata(new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
    return service;
  }
}
