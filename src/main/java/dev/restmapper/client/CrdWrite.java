package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.manifest.CrdDeletion;
import dev.restmapper.internal.manifest.Manifest;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a list's CRD so that it stays. A server accepts a write to a CRD that is being deleted,
 * and then deletes it all the same, so the write is made again once the old one has gone.
 */
final class CrdWrite {
  private CrdWrite() {}

  static HasMetadata run(
      Resource<HasMetadata> crd, Supplier<HasMetadata> write, DynamicRestMapper mapper) {
    HasMetadata reply = attempt(write);
    if (reply == null) {
      CrdDeletion.await(crd::get);
      // The mapper may still list the old CRD's kind, and would then not wait for the new one.
      String name = crd.item().getMetadata().getName();
      int dot = name.indexOf('.');
      mapper.invalidateDeleted(name.substring(dot + 1), name.substring(0, dot));
      reply = attemptAgain(write);
    }
    return reply;
  }

  private static HasMetadata attemptAgain(Supplier<HasMetadata> write) {
    HasMetadata reply;
    try {
      reply = attempt(write);
    } catch (KubernetesClientException e) {
      throw new KubernetesClientException(
          "The CRD was being deleted, and has now gone. " + e.getMessage(),
          e,
          e.getCode(),
          e.getStatus(),
          null);
    }
    if (reply == null) {
      throw new KubernetesClientException("The CRD has come back, and is being deleted again.");
    }
    return reply;
  }

  /** Returns null if the CRD is being deleted. */
  private static @Nullable HasMetadata attempt(Supplier<HasMetadata> write) {
    try {
      HasMetadata reply = write.get();
      return Manifest.isTerminating(reply) ? null : reply;
    } catch (KubernetesClientException e) {
      if (e.getCode() == 409 && nullToEmpty(e.getMessage()).contains("object is being deleted")) {
        return null;
      }
      throw e;
    }
  }
}
