package dev.restmapper;

import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.Completeness;
import dev.restmapper.internal.discovery.DeletedCrds;
import dev.restmapper.internal.discovery.MockAwareDiscovery;
import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.internal.refresh.MapperState;
import dev.restmapper.internal.refresh.PendingLookup;
import dev.restmapper.internal.refresh.PendingLookup.Role;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;

/** A mapper's side of {@link MapperInternals}. Every {@link Presence} is made here. */
final class Internals extends MapperInternals {
  private final MockAwareDiscovery discovery;
  private final Reloader reloader;
  private final Lookups lookups;
  private final BackgroundWork background;
  private final DeletedCrds deletedCrds;
  private final NotServedLimiter notServed;

  Internals(
      MockAwareDiscovery discovery,
      Reloader reloader,
      Lookups lookups,
      BackgroundWork background,
      DeletedCrds deletedCrds,
      Scheduler clock) {
    this.discovery = discovery;
    this.reloader = reloader;
    this.lookups = lookups;
    this.background = background;
    this.deletedCrds = deletedCrds;
    notServed = new NotServedLimiter(clock);
  }

  @Override
  public Presence prove(GroupKind kind, String version) {
    KindQuery query = KindQuery.of(kind, version);
    try {
      return new Presence.Served(
          lookups.block(Role.PROVEN, query::mappingIn, () -> query, query::scope));
    } catch (NoMatchException absent) {
      return new Presence.Absent(absent);
    } catch (DiscoveryUnavailableException unknown) {
      return new Presence.Unknown(unknown, true);
    }
  }

  @Override
  public Presence current(GroupKind kind, String version, boolean wasServed) {
    KindQuery query = KindQuery.of(kind, version);
    MapperState state = reloader.state();
    ReadResult last = state.last();
    try {
      return new Presence.Served(query.mappingIn(last.catalog()));
    } catch (DiscoveryUnavailableException versionIsDown) {
      return new Presence.Unknown(versionIsDown, true);
    } catch (NoMatchException miss) {
      if (wasServed && state.loaded()) {
        return new Presence.Absent(miss);
      }
      Throwable unproven = last.whyMissIsUnproven(query.scope(), false);
      if (unproven != null) {
        boolean onlyUnchecked = unproven.equals(Completeness.UNCHECKED.whyNot());
        return new Presence.Unknown(PendingLookup.unavailable(unproven), !onlyUnchecked);
      }
      return state.stale().includes(kind.group())
          ? new Presence.Unknown(
              new DiscoveryUnavailableException("Its group has changed since the last read", null),
              false)
          : new Presence.Absent(miss);
    }
  }

  @Override
  public boolean isDeletionConfirmed(RestMapping removed, boolean hasLiveWatch) {
    return deletedCrds.isConfirmed(removed, hasLiveWatch);
  }

  @Override
  public Runnable follow(Runnable afterEachRead) {
    reloader.state().checkOpen();
    Runnable end = reloader.afterEachRead(afterEachRead);
    reloader.followerAdded();
    background.load();
    afterEachRead.run();
    return end;
  }

  @Override
  public Runnable expect(GroupVersionKind kind) {
    reloader.state().checkOpen();
    Runnable end = reloader.expect(kind);
    background.load();
    return end;
  }

  @Override
  public void notServed(String group) {
    if (notServed.allowsRead(group, reloader.state().snapshot())) {
      reloader.invalidate(group);
    }
  }

  @Override
  public void crdWritten(String group, String plural, List<RestMapping> served) {
    deletedCrds.written(group, plural);
    reloader.written(plural + "." + group, new GroupVersion(group, ""), served);
  }

  @Override
  public void apiServiceWritten(GroupVersion version, boolean exists) {
    reloader.written(version.toString(), version, List.of());
    if (!exists) {
      reloader.deleted(version.toString());
    }
  }

  @Override
  public boolean hasWrites() {
    return reloader.hasWrites();
  }

  @Override
  public Optional<String> awaitWritten(GroupVersionKind gvk) {
    KindQuery query = KindQuery.of(gvk);
    // The wait for the write ends first. The rest is for the read that follows it.
    long nanos = Reloader.WRITE_TIMEOUT.plusSeconds(1).toNanos();
    PendingLookup lookup = new PendingLookup(Role.LOOKUP, query.scope(), query, query::find, nanos);
    return reloader.concernsAWrite(lookup)
        ? Optional.ofNullable(reloader.refusalFor(lookups.await(lookup)))
        : Optional.empty();
  }

  @Override
  public boolean isFabric8sMock() {
    return discovery.isFabric8sMock();
  }

  @Override
  public boolean isClosed() {
    return reloader.state().closed();
  }
}
