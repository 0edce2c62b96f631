package dev.restmapper.internal.kinds;

import static java.util.Objects.requireNonNull;

import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapper;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the client, the cache and the SDK adapters need of a live mapper beyond its public API. An
 * empty version stands for any version.
 */
public abstract class MapperInternals {
  private static volatile @Nullable Function<RestMapper, MapperInternals> accessor;

  /** For the live mapper's class, whose public methods may not show this type. */
  public static void setAccessor(Function<RestMapper, MapperInternals> ofLiveMapper) {
    accessor = ofLiveMapper;
  }

  public static MapperInternals of(RestMapper liveMapper) {
    return requireNonNull(accessor).apply(liveMapper);
  }

  /** Answers as {@code findProven} does, and blocks as long. */
  public abstract Presence prove(GroupKind kind, String version);

  public final Presence prove(GroupVersionKind gvk) {
    return prove(gvk.groupKind(), gvk.version());
  }

  /**
   * Answers from the last read, with no wait and no request.
   *
   * @param wasServed whether the caller has had a mapping for it. A mapping leaves the snapshot
   *     only with proof, so its lack is then an absence even if the snapshot may lack other kinds
   */
  public abstract Presence current(GroupKind kind, String version, boolean wasServed);

  /**
   * Whether a mapping went because its CRD's deletion was reported or read from etcd. If not, a
   * server that is cut off from etcd may have caused its removal.
   *
   * @param hasLiveWatch whether the caller is still watching objects of the kind
   */
  public abstract boolean isDeletionConfirmed(RestMapping removed, boolean hasLiveWatch);

  /**
   * Runs a task now and after each read, until the result is run. This counts as first use.
   *
   * @param afterEachRead it must not block
   */
  public abstract Runnable follow(Runnable afterEachRead);

  /** Does what {@code expectKind} does, until the result is run. An empty version is any. */
  public abstract Runnable expect(GroupVersionKind kind);

  /** Says that a URL in this group gave the 404 of a type that is not served. */
  public abstract void notServed(String group);

  /** Says that a server has accepted a write of a CRD, which is to serve these mappings. */
  public abstract void crdWritten(String group, String plural, List<RestMapping> served);

  /** Says that a server has accepted a write of an APIService, which names no kinds. */
  public abstract void apiServiceWritten(GroupVersion version, boolean exists);

  /** Whether {@link #awaitWritten} could have anything to wait for. It takes no lock. */
  public abstract boolean hasWrites();

  /**
   * If the kind's CRD has just been written, waits until discovery shows it. Unlike a lookup, this
   * outlasts the mapper's timeout.
   *
   * @return the server's reason if it has refused that CRD's names, even if another has the kind
   */
  public abstract Optional<String> awaitWritten(GroupVersionKind gvk);

  /** Whether the server is fabric8's own mock. That is certain once discovery has been read. */
  public abstract boolean isFabric8sMock();

  public abstract boolean isClosed();
}
