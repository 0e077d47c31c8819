package io.weft.rm.service;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.ListNodesResponse;
import io.weft.proto.ListQueuesResponse;
import io.weft.proto.RefreshAccessResponse;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.RefreshQueuesResponse;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.hosts.HostConfiguration;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.scheduler.User;
import io.weft.rm.users.UserResolver;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Changes the configuration of a running ResourceManager. Files are read and checked on a thread of
 * its own, one change at a time, and the event loop takes each result in a single step.
 */
record ConfigurationReloader(
    CoreAccess access,
    Settings settings,
    HostConfiguration hosts,
    UserResolver users,
    Executor thread) {
  CompletableFuture<RefreshQueuesResponse> refreshQueues() {
    return inTurn(
        () -> {
          EditedQueueFiles plan =
              EditedQueueFiles.of(
                  SchedulerConfiguration.load(withLatestHighestPriority(), List.of()),
                  answerOf(access.query(core -> core.queues().plan().edits())));
          return RefreshQueuesResponse.newBuilder()
              .addAllQueues(adopt(plan).getQueuesList())
              .addAllWarnings(plan.configuration().warnings())
              .build();
        });
  }

  /** On the loop. */
  CompletableFuture<ListQueuesResponse> changeQueues(User user, ChangeQueuesRequest request) {
    // Also here, so that those who may change nothing cannot crowd the thread.
    access.require().queues().authorize(user, request);
    return inTurn(
        () ->
            adopt(
                answerOf(access.query(core -> core.queues().authorize(user, request)))
                    .edited(request)));
  }

  CompletableFuture<ListNodesResponse> refreshNodes(RefreshNodesRequest request) {
    return inTurn(
        () -> {
          HostLists lists = hosts.read();
          return answerOf(access.request(core -> core.nodes().applyLists(lists, request)));
        });
  }

  CompletableFuture<RefreshAccessResponse> refreshAccess(User user) {
    UserResolver.requireAdministrator(user);
    return inTurn(
        () -> {
          users.refresh(SettingsFiles.reread(settings));
          return RefreshAccessResponse.getDefaultInstance();
        });
  }

  /** Of the site files' keys, this one alone is read again with the queue files. */
  private Settings withLatestHighestPriority() {
    Key<Integer> key = SchedulerKeys.HIGHEST_PRIORITY;
    return settings.with(Map.of(key.name(), SettingsFiles.reread(settings).get(key).toString()));
  }

  private ListQueuesResponse adopt(EditedQueueFiles plan) {
    users.prepareFor(plan.configuration());
    return answerOf(access.request(core -> core.queues().adopt(plan)));
  }

  private <T> CompletableFuture<T> inTurn(Supplier<T> change) {
    return CompletableFuture.supplyAsync(change, thread);
  }

  private static <T> T answerOf(CompletableFuture<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw RpcErrors.fromWire(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WeftException(ErrorCode.UNAVAILABLE, "The ResourceManager is stopping.", e);
    }
  }
}
