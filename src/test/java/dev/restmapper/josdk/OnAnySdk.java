package dev.restmapper.josdk;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.Context;

/**
 * Lets a dependent that is compiled once run on each SDK. The older ones call {@code desired} by
 * this erasure, which the compiler otherwise leaves out.
 */
interface OnAnySdk<R extends HasMetadata, P extends HasMetadata> {
  R desired(P primary, Context<P> context);
}
