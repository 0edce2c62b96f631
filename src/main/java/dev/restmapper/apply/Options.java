package dev.restmapper.apply;

import java.util.function.Consumer;

/** What a set's builder was given. */
record Options(
    ParentSpec parent,
    String fieldManager,
    boolean forceConflicts,
    boolean ownedByParent,
    boolean pruneNamespacesAndCrds,
    Consumer<ApplyResult.Item> onProgress) {}
