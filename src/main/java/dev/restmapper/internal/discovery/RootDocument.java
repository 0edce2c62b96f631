package dev.restmapper.internal.discovery;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.Maps;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** {@code /api} or {@code /apis}: asks for it with its last ETag, and reads either of its forms. */
final class RootDocument {
  /** What a root lists, in order. The legacy form gives no contents, so there they are empty. */
  record Listed(boolean core, boolean legacy, Map<GroupVersion, Contents> versions) {}

  private enum Form {
    NEVER_SEEN,
    AGGREGATED,
    LEGACY
  }

  /**
   * From 1.36 a server adds what it last heard from its peers, which can list a deleted CRD for a
   * long time. The profile "nopeer" asks for its own view.
   */
  private static final String ACCEPT =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList;profile=nopeer,"
          + "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
          + "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,"
          + "application/json";

  private final String path;
  private final boolean core;
  private final Documents documents;
  private @Nullable String etag;
  private Form form = Form.NEVER_SEEN;
  private List<GroupVersion> legacyVersions = List.of();

  RootDocument(Documents documents, boolean core) {
    this.documents = documents;
    this.core = core;
    path = core ? "/api" : "/apis";
  }

  /** Asks for the document. The result is empty if it is the same as the last one. */
  CompletableFuture<Optional<Listed>> read() {
    boolean conditional = etag != null;
    return documents
        .get(path, ACCEPT, etag, Documents.NO_TIMEOUT)
        .thenApply(reply -> conditional && isUnchanged(reply) ? Optional.empty() : take(reply));
  }

  /** Requests that are sent together can each be answered with the same new document. */
  private boolean isUnchanged(Reply reply) {
    return reply.code == 304 || (reply.code == 200 && etag != null && etag.equals(reply.etag));
  }

  private Optional<Listed> take(Reply reply) {
    if (reply.code == 404 && form == Form.NEVER_SEEN) {
      if (core && !reply.isForeignNotFound()) {
        // An API server need not have a core group.
        return Optional.empty();
      }
      throw new NoApiFound(
          "GET " + path + " found no Kubernetes API (HTTP 404): check the master URL", null);
    }
    Wire.Root root = documents.decode(path, reply, Wire.Root.class);
    if ("APIGroupDiscoveryList".equals(root.kind())) {
      Listed listed = new Listed(core, false, new WireParser(path).aggregated(root, core));
      form = Form.AGGREGATED;
      etag = reply.etag;
      return Optional.of(listed);
    }
    if ((core ? "APIVersions" : "APIGroupList").equals(root.kind())) {
      List<GroupVersion> versions = List.copyOf(new WireParser(path).legacy(root, core));
      boolean unchanged = form == Form.LEGACY && versions.equals(legacyVersions);
      form = Form.LEGACY;
      etag = null;
      legacyVersions = versions;
      return unchanged
          ? Optional.empty()
          : Optional.of(new Listed(core, true, Maps.toMap(versions, where -> Contents.EMPTY)));
    }
    String message = "GET " + path + " gave JSON that is not a discovery document";
    throw form == Form.NEVER_SEEN
        ? new NoApiFound(message, nullToEmpty(root.kind()))
        : new ReadFailure(message);
  }

  boolean isLegacy() {
    return form == Form.LEGACY;
  }
}
