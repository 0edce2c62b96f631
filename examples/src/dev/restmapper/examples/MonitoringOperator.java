package dev.restmapper.examples;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.josdk.KindServedCondition;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.informer.Informer;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.api.reconciler.dependent.GarbageCollected;
import io.javaoperatorsdk.operator.processing.GroupVersionKind;
import io.javaoperatorsdk.operator.processing.dependent.Creator;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.BooleanWithUndefined;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependent;
import java.util.Map;

/**
 * An operator that gives each Service labelled {@code monitored} a ServiceMonitor, on clusters that
 * have that kind. It needs rights in its own namespace only.
 */
@ControllerConfiguration(informer = @Informer(labelSelector = "monitored"))
@Workflow(
    dependents =
        @Dependent(
            type = MonitoringOperator.Monitor.class,
            activationCondition = KindServedCondition.class))
public final class MonitoringOperator implements Reconciler<Service> {
  static final String API_VERSION = "monitoring.example.com/v1";
  static final String KIND = "ServiceMonitor";

  /** Starts the operator. Stopping it closes the client. */
  public static Operator start(MappedKubernetesClient client, String namespace) {
    Operator operator = new Operator(options -> options.withKubernetesClient(client));
    operator.register(
        new MonitoringOperator(), controller -> controller.settingNamespace(namespace));
    operator.start();
    return operator;
  }

  @Override
  public UpdateControl<Service> reconcile(Service service, Context<Service> context) {
    return UpdateControl.noUpdate();
  }

  /** The optional dependent. The mock server has no server-side apply. */
  @KubernetesDependent(useSSA = BooleanWithUndefined.FALSE)
  public static final class Monitor extends GenericKubernetesDependentResource<Service>
      implements Creator<GenericKubernetesResource, Service>, GarbageCollected<Service> {
    public Monitor() {
      super(new GroupVersionKind(API_VERSION, KIND));
    }

    @Override
    protected GenericKubernetesResource desired(Service service, Context<Service> context) {
      return new GenericKubernetesResourceBuilder()
          .withApiVersion(API_VERSION)
          .withKind(KIND)
          .withNewMetadata()
          .withName(service.getMetadata().getName())
          .withNamespace(service.getMetadata().getNamespace())
          .endMetadata()
          .addToAdditionalProperties("spec", Map.of("service", service.getMetadata().getName()))
          .build();
    }
  }
}
