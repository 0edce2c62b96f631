package dev.restmapper.josdk;

import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.javaoperatorsdk.operator.api.config.informer.Informer;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.api.reconciler.dependent.GarbageCollected;
import io.javaoperatorsdk.operator.processing.GroupVersionKind;
import io.javaoperatorsdk.operator.processing.dependent.Creator;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.CRUDNoGCKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependent;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.workflow.Condition;
import io.javaoperatorsdk.operator.processing.dependent.workflow.WorkflowBuilder;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Operators that give each shop a widget of the same name, and note whether they did. */
final class DependentOperators {
  private DependentOperators() {}

  abstract static class WithDependent extends ShopOperator {
    @Override
    Object look(Context<Shop> context) {
      return !context.getSecondaryResources(Widget.class).isEmpty()
          || !context.getSecondaryResources(GenericKubernetesResource.class).isEmpty();
    }
  }

  @Workflow(
      dependents = @Dependent(type = Typed.class, activationCondition = KindServedCondition.class))
  static final class TypedIfServed extends WithDependent {}

  @Workflow(
      dependents =
          @Dependent(type = Generic.class, activationCondition = KindServedCondition.class))
  static final class GenericIfServed extends WithDependent {}

  @Workflow(
      dependents = @Dependent(type = Typed.class, activationCondition = KindUsableCondition.class))
  static final class TypedIfUsable extends WithDependent {}

  @Workflow(
      dependents =
          @Dependent(type = Generic.class, activationCondition = KindUsableCondition.class))
  static final class GenericIfUsable extends WithDependent {}

  /** The widget depends on something that a shop named "off" does not get. */
  @Workflow(
      dependents = {
        @Dependent(name = "parent", type = Settings.class, reconcilePrecondition = NotOff.class),
        @Dependent(
            type = Generic.class,
            dependsOn = "parent",
            activationCondition = KindServedCondition.class)
      })
  static final class BehindAPrecondition extends WithDependent {}

  /** A Secret depends on the widget, so the SDK deletes it when the condition is not met. */
  @Workflow(
      dependents = {
        @Dependent(name = "w", type = Typed.class, activationCondition = KindServedCondition.class),
        @Dependent(type = Password.class, dependsOn = "w")
      })
  static final class SecretAfterWidget extends WithDependent {}

  @Workflow(
      dependents = {
        @Dependent(
            name = "a",
            type = Account.class,
            activationCondition = KindServedCondition.class),
        @Dependent(type = Password.class, dependsOn = "a")
      })
  static final class SecretAfterAccount extends WithDependent {}

  private static ObjectMeta namedAfter(Shop shop) {
    return new ObjectMetaBuilder()
        .withNamespace(shop.getMetadata().getNamespace())
        .withName(shop.getMetadata().getName())
        .build();
  }

  public static final class Password extends CRUDNoGCKubernetesDependentResource<Secret, Shop>
      implements OnAnySdk<Secret, Shop> {
    public Password() {
      super(Secret.class);
    }

    @Override
    public Secret desired(Shop shop, Context<Shop> context) {
      return new SecretBuilder().withMetadata(namedAfter(shop)).build();
    }
  }

  public static final class Account extends KubernetesDependentResource<ServiceAccount, Shop>
      implements Creator<ServiceAccount, Shop>,
          GarbageCollected<Shop>,
          OnAnySdk<ServiceAccount, Shop> {
    public Account() {
      super(ServiceAccount.class);
    }

    @Override
    public ServiceAccount desired(Shop shop, Context<Shop> context) {
      return new ServiceAccountBuilder().withMetadata(namedAfter(shop)).build();
    }
  }

  /** It makes a new workflow, with a new dependent, in each reconcile. */
  static final class Standalone extends WithDependent {
    final List<WeakReference<Generic>> dependents = new CopyOnWriteArrayList<>();

    @Override
    public UpdateControl<Shop> reconcile(Shop shop, Context<Shop> context) {
      Generic dependent = new Generic();
      dependents.add(new WeakReference<>(dependent));
      WorkflowBuilder<Shop> workflow = new WorkflowBuilder<>();
      workflow
          .addDependentResourceAndConfigure(dependent)
          .withActivationCondition(new KindServedCondition<>());
      workflow.build().reconcile(shop, context);
      return super.reconcile(shop, context);
    }
  }

  public static final class NotOff implements Condition<ConfigMap, Shop> {
    @Override
    public boolean isMet(DependentResource<ConfigMap, Shop> parent, Shop shop, Context<Shop> c) {
      return !shop.getMetadata().getName().equals("off");
    }
  }

  /** It only reads. */
  public static final class Settings extends KubernetesDependentResource<ConfigMap, Shop>
      implements GarbageCollected<Shop> {
    public Settings() {
      super(ConfigMap.class);
    }
  }

  @KubernetesDependent(informer = @Informer(name = "a name of its own"))
  public static final class Typed extends KubernetesDependentResource<Widget, Shop>
      implements Creator<Widget, Shop>, GarbageCollected<Shop>, OnAnySdk<Widget, Shop> {
    public Typed() {
      super(Widget.class);
    }

    @Override
    public Widget desired(Shop shop, Context<Shop> context) {
      Widget widget = new Widget();
      widget.setMetadata(namedAfter(shop));
      return widget;
    }
  }

  public static class Generic extends GenericKubernetesDependentResource<Shop>
      implements Creator<GenericKubernetesResource, Shop>,
          GarbageCollected<Shop>,
          OnAnySdk<GenericKubernetesResource, Shop> {
    public Generic() {
      super(new GroupVersionKind(Widget.KIND.apiVersion(), "Widget"));
    }

    @Override
    public GenericKubernetesResource desired(Shop shop, Context<Shop> context) {
      return Crds.object(
          Widget.KIND.apiVersion(),
          "Widget",
          shop.getMetadata().getNamespace(),
          shop.getMetadata().getName());
    }
  }
}
