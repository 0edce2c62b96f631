package dev.restmapper.josdk;

import static com.google.common.base.Preconditions.checkState;

import io.javaoperatorsdk.operator.api.config.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.config.dependent.DependentResourceSpec;
import io.javaoperatorsdk.operator.api.config.workflow.WorkflowSpec;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
import java.util.Arrays;
import java.util.List;

/**
 * The SDK's generic dependent asks every generic event source for its object, and compares names
 * but not kinds. Beside a source of any kind, it would update or delete a namesake of another kind.
 */
final class GenericDependents {
  private GenericDependents() {}

  /** Throws if the controller's workflow has one that leaves that search to the SDK. */
  static void checkEachFindsItsOwn(ControllerConfiguration<?> controller) {
    for (DependentResourceSpec<?, ?, ?> dependent :
        controller
            .getWorkflowSpec()
            .map(WorkflowSpec::getDependentResourceSpecs)
            .orElse(List.of())) {
      Class<?> type = dependent.getDependentResourceClass();
      checkState(
          !GenericKubernetesDependentResource.class.isAssignableFrom(type) || hasOwnSearch(type),
          "%s would take a tracked object of any kind for its own if the names match."
              + " Override its getSecondaryResource to read only its eventSource()",
          type.getName());
    }
  }

  /** Whether a class below the SDK's generic dependent declares {@code getSecondaryResource}. */
  private static boolean hasOwnSearch(Class<?> type) {
    return Arrays.stream(type.getMethods())
        .filter(method -> method.getName().equals("getSecondaryResource"))
        .anyMatch(
            method ->
                !method
                    .getDeclaringClass()
                    .isAssignableFrom(GenericKubernetesDependentResource.class));
  }
}
