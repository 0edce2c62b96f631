package dev.restmapper.examples;

import static io.javaoperatorsdk.operator.processing.event.source.informer.Mappers.DEFAULT_ANNOTATION_FOR_NAME;
import static io.javaoperatorsdk.operator.processing.event.source.informer.Mappers.DEFAULT_ANNOTATION_FOR_NAMESPACE;

import dev.restmapper.apply.ApplyResult;
import dev.restmapper.apply.ApplySet;
import dev.restmapper.apply.ObjectReadiness;
import dev.restmapper.josdk.AnyKindEventSource;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.api.reconciler.ErrorStatusUpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.Mappers;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies and prunes the objects of each {@link Bundle}, repairs their drift, and reports whether
 * they are ready. Whoever may write a Bundle acts with the operator's rights, so grant it only the
 * kinds that bundles are meant to have. Its Role is in bundle-operator-rbac.yaml.
 */
@GradualRetry(maxAttempts = -1, maxInterval = 60_000)
public final class BundleReconciler implements Reconciler<Bundle>, Cleaner<Bundle> {
  private AnyKindEventSource<Bundle> members;

  @Override
  public List<EventSource<?, Bundle>> prepareEventSources(EventSourceContext<Bundle> context) {
    members =
        AnyKindEventSource.builder(context)
            .labelSelector("applyset.kubernetes.io/part-of")
            // Annotations also serve a cluster-scoped object, which a Bundle cannot own.
            .secondaryToPrimary(Mappers.fromDefaultAnnotations(Bundle.class))
            .build();
    return List.of(members);
  }

  @Override
  public UpdateControl<Bundle> reconcile(Bundle bundle, Context<Bundle> context) {
    Set<GroupKind> kinds = new HashSet<>();
    for (HasMetadata object : bundle.getSpec().objects()) {
      kinds.add(GroupVersionKind.of(object).groupKind());
      Map<String, String> annotations = object.getMetadata().getAnnotations();
      annotations.put(DEFAULT_ANNOTATION_FOR_NAME, bundle.getMetadata().getName());
      annotations.put(DEFAULT_ANNOTATION_FOR_NAMESPACE, bundle.getMetadata().getNamespace());
    }
    members.track(bundle, kinds);

    ApplySet set = ApplySet.builder(context.getClient(), bundle).forceConflicts().build();
    List<String> problems = new ArrayList<>();
    for (ApplyResult.Item item : set.apply(bundle.getSpec().objects()).items()) {
      item.object()
          .filter(object -> item.action() != ApplyResult.Action.PRUNED)
          .map(ObjectReadiness::of)
          .filter(readiness -> readiness.state() != ObjectReadiness.State.READY)
          .ifPresent(readiness -> problems.add(item.name() + ": " + readiness.message()));
    }
    return UpdateControl.patchStatus(bundle.withProblems(problems));
  }

  @Override
  public ErrorStatusUpdateControl<Bundle> updateErrorStatus(
      Bundle bundle, Context<Bundle> context, Exception error) {
    return ErrorStatusUpdateControl.patchStatus(bundle.withProblems(List.of(error.toString())));
  }

  @Override
  public DeleteControl cleanup(Bundle bundle, Context<Bundle> context) {
    ApplySet.builder(context.getClient(), bundle).build().delete();
    return DeleteControl.defaultDelete();
  }
}
