package dev.restmapper.internal.discovery;

import com.google.common.base.Ticker;
import com.google.common.collect.Sets;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads what the server lists, in whichever form it speaks, and believes it. Not thread-safe. */
final class DiscoveryReader {
  private final Ticker ticker;
  private final RootDocument core;
  private final RootDocument named;
  private final LegacyFetcher legacy;
  private final PlainMockReader mock;
  private final Map<GroupVersion, Contents> known = new HashMap<>();
  private boolean plainMock;
  private boolean scripted;

  DiscoveryReader(Documents documents, Ticker ticker) {
    this.ticker = ticker;
    core = new RootDocument(documents, true);
    named = new RootDocument(documents, false);
    legacy = new LegacyFetcher(documents);
    mock = new PlainMockReader(documents);
  }

  /**
   * Returns every group version in discovery order: fresh inside the scope, as last read outside.
   *
   * @param late gets, by group, the requests that were left behind
   * @throws ReadFailure if the server itself could not be read
   */
  Map<GroupVersion, Contents> read(ReadScope scope, Map<String, CompletableFuture<?>> late) {
    long start = ticker.read();
    boolean cold = !named.isDiscovery();
    boolean needsCore =
        scope.includes("")
            || (scope.includesUnknownVersions()
                && core.listed().stream().allMatch(this::isUnknown));
    CompletableFuture<Reply> coreReply = cold || needsCore ? core.send() : null;
    CompletableFuture<Reply> namedReply = cold || scope.needsGroupList() ? named.send() : null;
    if (coreReply != null) {
      receiveCore(coreReply, namedReply);
    }
    if (namedReply != null) {
      RootDocument.Form form = named.receive(namedReply, known);
      plainMock = !named.isDiscovery();
      scripted = form == RootDocument.Form.BARE_404;
      if (plainMock) {
        if (form == RootDocument.Form.NOT_FOUND || core.isDiscovery()) {
          throw new ReadFailure(
              "GET /apis found no Kubernetes API (HTTP 404): check the master URL");
        }
        return mock.read(scope, form == RootDocument.Form.OBJECT_LIST);
      }
    }
    readLegacyVersions(cold ? ReadScope.ALL : scope, ticker.read() - start, late);
    Set<GroupVersion> listed = Sets.union(core.listed(), named.listed());
    known.keySet().retainAll(listed);
    Map<GroupVersion, Contents> ordered = new LinkedHashMap<>();
    listed.forEach(where -> ordered.put(where, known.getOrDefault(where, Contents.EMPTY)));
    return ordered;
  }

  private void receiveCore(
      CompletableFuture<Reply> coreReply, @Nullable CompletableFuture<Reply> namedReply) {
    try {
      core.receive(coreReply, known);
    } catch (ReadFailure failure) {
      // The other request may have been told to wait for longer, and that binds us too.
      try {
        if (namedReply != null) {
          named.receive(namedReply, known);
        }
      } catch (ReadFailure other) {
        throw other.retryAfter.compareTo(failure.retryAfter) > 0 ? other : failure;
      }
      throw failure;
    }
  }

  private void readLegacyVersions(
      ReadScope scope, long roundTripNanos, Map<String, CompletableFuture<?>> late) {
    Set<GroupVersion> versions = legacyVersions();
    legacy.collect(versions, known);
    List<GroupVersion> wanted =
        versions.stream()
            .filter(
                where ->
                    scope.includes(where.group())
                        || (scope.includesUnknownVersions() && isUnknown(where)))
            .toList();
    legacy.fetch(wanted, roundTripNanos, known, late);
  }

  private boolean isUnknown(GroupVersion where) {
    return known.getOrDefault(where, Contents.EMPTY).mappings().isEmpty();
  }

  private Set<GroupVersion> legacyVersions() {
    return Sets.union(
        core.isLegacy() ? core.listed() : Set.of(), named.isLegacy() ? named.listed() : Set.of());
  }

  /** How many requests a read of everything takes with legacy discovery; otherwise 0. */
  int legacyRequests() {
    return core.isLegacy() || named.isLegacy() ? 2 + legacyVersions().size() : 0;
  }

  boolean isPlainMock() {
    return plainMock;
  }

  boolean isScripted() {
    return scripted;
  }

  void forgetEtags() {
    core.forgetEtag();
    named.forgetEtag();
  }
}
