package dev.restmapper.internal.discovery;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** {@code /api} or {@code /apis}: its last content, and the ETag that goes with it. */
final class RootDocument {
  /** What a reply turned out to be. */
  enum Form {
    AGGREGATED,
    LEGACY,
    /** fabric8's CRUD mock answers with a list of its stored objects. */
    OBJECT_LIST,
    /** fabric8's expectation mock answers 404 with nothing at all. */
    BARE_404,
    NOT_FOUND
  }

  private static final String ACCEPT =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
          + "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,"
          + "application/json";

  final String path;
  private final boolean core;
  private final Documents documents;
  private @Nullable String etag;
  private @Nullable Form form;
  private Set<GroupVersion> listed = Set.of();

  RootDocument(Documents documents, boolean core) {
    this.documents = documents;
    this.core = core;
    path = core ? "/api" : "/apis";
  }

  CompletableFuture<Reply> send() {
    return documents.send(path, ACCEPT, etag);
  }

  /** Takes in a reply. The contents of an aggregated one go into {@code known}. */
  Form receive(CompletableFuture<Reply> pending, Map<GroupVersion, Contents> known) {
    Reply reply = documents.receive(path, pending);
    if (reply.code == 304 && etag != null) {
      return Form.AGGREGATED;
    }
    if (reply.code == 404 && form == null) {
      return reply.isBare() ? Form.BARE_404 : Form.NOT_FOUND;
    }
    Wire.Root root = documents.decode(path, reply, Wire.Root.class);
    if ("APIGroupDiscoveryList".equals(root.kind())) {
      Map<GroupVersion, Contents> contents = new WireParser().aggregated(root, core);
      // Keeping what is unchanged lets snapshots share mappings, and compare them by identity.
      contents.forEach(
          (where, fresh) -> known.merge(where, fresh, (old, now) -> old.equals(now) ? old : now));
      return accept(Form.AGGREGATED, ImmutableSet.copyOf(contents.keySet()), reply.etag);
    }
    if ((core ? "APIVersions" : "APIGroupList").equals(root.kind())) {
      return accept(Form.LEGACY, WireParser.legacy(root, core), null);
    }
    if ("List".equals(root.kind()) && form == null) {
      return Form.OBJECT_LIST;
    }
    throw new ReadFailure("GET " + path + " gave JSON that is not a discovery document");
  }

  private Form accept(Form newForm, Set<GroupVersion> versions, @Nullable String newEtag) {
    form = newForm;
    listed = versions;
    etag = newEtag;
    return newForm;
  }

  /** Whether it has ever been a discovery document. After that, anything else is an outage. */
  boolean isDiscovery() {
    return form != null;
  }

  boolean isLegacy() {
    return form == Form.LEGACY;
  }

  Set<GroupVersion> listed() {
    return listed;
  }

  void forgetEtag() {
    etag = null;
  }
}
