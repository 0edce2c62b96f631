package dev.restmapper.examples;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.josdk.KindServedCondition;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.ConfigurationServiceOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.api.reconciler.dependent.GarbageCollected;
import io.javaoperatorsdk.operator.processing.GroupVersionKind;
import io.javaoperatorsdk.operator.processing.dependent.Creator;
import io.javaoperatorsdk.operator.processing.dependent.Updater;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/**
 * An operator that gives each {@link MonitoredService} a ServiceMonitor, on clusters that have that
 * kind, and a place on a dashboard. It needs rights in its own namespace only.
 */
@Workflow(
    dependents =
        @Dependent(
            type = MonitoringOperator.Monitor.class,
            activationCondition = KindServedCondition.class))
public final class MonitoringOperator
    implements Reconciler<MonitoredService>, Cleaner<MonitoredService> {
  static final String API_VERSION = "monitoring.example.com/v1";
  static final String KIND = "ServiceMonitor";

  /** Each service's dashboard. It stands for a system outside the cluster, hence the finalizer. */
  private final Map<String, String> dashboards;

  private MonitoringOperator(Map<String, String> dashboards) {
    this.dashboards = dashboards;
  }

  /**
   * Starts the operator in the client's namespace. Stopping it lets the running reconciles end, and
   * then closes the client.
   */
  public static Operator start(MappedKubernetesClient client, Map<String, String> dashboards) {
    return start(client, dashboards, options -> {});
  }

  static Operator start(
      MappedKubernetesClient client,
      Map<String, String> dashboards,
      Consumer<ConfigurationServiceOverrider> moreOptions) {
    Operator operator =
        new Operator(
            options ->
                moreOptions.accept(
                    options
                        .withKubernetesClient(client)
                        .withReconciliationTerminationTimeout(Duration.ofSeconds(5))));
    operator.register(
        new MonitoringOperator(dashboards),
        controller -> controller.settingNamespace(client.getNamespace()));
    operator.start();
    return operator;
  }

  @Override
  public UpdateControl<MonitoredService> reconcile(
      MonitoredService service, Context<MonitoredService> context) {
    ObjectMeta metadata = service.getMetadata();
    dashboards.put(metadata.getName(), service.getSpec().dashboard());
    boolean monitored = context.getClient().supports(API_VERSION, KIND);
    MonitoredService patch = MonitoredService.named(metadata.getNamespace(), metadata.getName());
    patch.setStatus(new MonitoredService.Status(monitored, metadata.getGeneration()));
    return UpdateControl.patchStatus(patch);
  }

  @Override
  public DeleteControl cleanup(MonitoredService service, Context<MonitoredService> context) {
    dashboards.remove(service.getMetadata().getName());
    return DeleteControl.defaultDelete();
  }

  /** The optional dependent. */
  public static final class Monitor extends GenericKubernetesDependentResource<MonitoredService>
      implements Creator<GenericKubernetesResource, MonitoredService>,
          Updater<GenericKubernetesResource, MonitoredService>,
          GarbageCollected<MonitoredService> {
    public Monitor() {
      super(new GroupVersionKind(API_VERSION, KIND));
    }

    @Override
    protected GenericKubernetesResource desired(
        MonitoredService service, Context<MonitoredService> context) {
      String name = service.getMetadata().getName();
      return new GenericKubernetesResourceBuilder()
          .withApiVersion(API_VERSION)
          .withKind(KIND)
          .withNewMetadata()
          .withName(name)
          .withNamespace(service.getMetadata().getNamespace())
          .endMetadata()
          .addToAdditionalProperties(
              "spec", Map.of("service", name, "interval", service.getSpec().interval()))
          .build();
    }
  }
}
