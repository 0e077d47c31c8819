package io.weft.nm.exec;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.CallAuthorizer;
import io.weft.common.rpc.GrpcFutures;
import io.weft.nm.core.ContainerMilestones;
import io.weft.nm.core.ContainerRegistry;
import io.weft.nm.launch.ContainerAccess;
import io.weft.nm.launch.ResumableInput;
import io.weft.nm.launch.ShellLauncher;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.AwaitOutputRequest;
import io.weft.proto.CommandOutput;
import io.weft.proto.ControlCommandRequest;
import io.weft.proto.ControlCommandResponse;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExecServiceGrpc;
import io.weft.proto.InputPosition;
import io.weft.proto.Role;
import io.weft.proto.StartCommandRequest;
import io.weft.proto.StartCommandResponse;
import io.weft.proto.WriteInputRequest;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks the calls of containers' owners, and keeps the commands that they have started. */
public final class ExecService extends ExecServiceGrpc.ExecServiceImplBase implements Closeable {
  private static final Set<Role> OWNERS = Set.of(Role.USER);
  public static final Rules RULES =
      Rules.DENY_ALL
          .changes(OWNERS, "StartCommand")
          .reads(OWNERS, "AwaitOutput")
          .routine(OWNERS, "WriteInput", "ControlCommand");

  private static final int MAX_COMMANDS_PER_CONTAINER = 16;

  /** On a terminal the command is one quoted word, which the kernel limits to 128 KiB. */
  private static final int MAX_REQUEST_BYTES = 24 << 10;

  private static final Duration LONGEST_HOLD = Duration.ofSeconds(10);
  private static final Duration LAPSE_CHECK_INTERVAL = Duration.ofSeconds(1);

  private final Map<Long, ExecSession> sessions = new ConcurrentHashMap<>();
  private final CallAuthorizer authorizer;
  private final EventLoop loop;
  private final ContainerRegistry containers;
  private final ShellLauncher launcher;
  private final BlockingThreads workers;

  public ExecService(
      CallAuthorizer authorizer,
      EventLoop loop,
      ContainerRegistry containers,
      ShellLauncher launcher,
      BlockingThreads workers) {
    this.authorizer = authorizer;
    this.loop = loop;
    this.containers = containers;
    this.launcher = launcher;
    this.workers = workers;
  }

  @Override
  public void startCommand(
      StartCommandRequest request, StreamObserver<StartCommandResponse> reply) {
    serve(
        "StartCommand",
        (request.hasTerminal() ? " on a terminal: " : ": ")
            + String.join(" ", request.getArgumentsList()),
        reply,
        id -> {
          check(request);
          return afterLaunch(id)
              .thenCompose(progress -> workers.supply(() -> start(id, progress, request)));
        });
  }

  @Override
  public void writeInput(WriteInputRequest request, StreamObserver<InputPosition> reply) {
    InputPosition again = InputPosition.newBuilder().setOffset(request.getOffset()).build();
    serve(
        "WriteInput",
        "",
        reply,
        id ->
            request.getCommand() == 0
                ? writeStdin(id, request, again)
                : held(session(id, request.getCommand()).input().write(request), again));
  }

  @Override
  public void awaitOutput(AwaitOutputRequest request, StreamObserver<CommandOutput> reply) {
    serve(
        "AwaitOutput",
        "",
        reply,
        id -> {
          ExecSession session = session(id, request.getCommand());
          ServerCallStreamObserver<?> call = (ServerCallStreamObserver<?>) reply;
          call.setOnCancelHandler(
              () -> {
                // The handler also runs when the token expires, and a new one may take a while.
                if (call.isCancelled()) {
                  session.lostConnection();
                }
              });
          return held(session.output().whenAnyAfter(request.getSeen()), null)
              .thenApply(news -> session.output().takeAfter(request.getSeen()));
        });
  }

  @Override
  public void controlCommand(
      ControlCommandRequest request, StreamObserver<ControlCommandResponse> reply) {
    serve(
        "ControlCommand",
        "",
        reply,
        id -> {
          ExecSession session = session(id, request.getCommand());
          if (request.getHangUp()) {
            hangUp(request.getCommand());
          } else if (request.hasTerminal()) {
            session.resize(request.getTerminal());
          }
          return CompletableFuture.completedFuture(ControlCommandResponse.getDefaultInstance());
        });
  }

  /** A successor could not serve the commands, since their pipes end with this process. */
  @Override
  public void close() {
    sessions.values().forEach(session -> BlockingThreads.attempt("kill a command", session::kill));
  }

  private <T> void serve(
      String operation,
      String detail,
      StreamObserver<T> reply,
      Function<ContainerId, CompletableFuture<T>> work) {
    GrpcFutures.serve(
        reply,
        caller ->
            authorizer.pass(
                RULES.of(operation),
                caller,
                containerOf(caller).map(id -> id + detail).orElse(""),
                () -> work.apply(containerOf(caller).orElseThrow(ExecService::notTheOwner))));
  }

  /** The token for an application's logs bears the owner's name too, whoever has asked for it. */
  private static Optional<ContainerId> containerOf(Caller caller) {
    return caller.token().hasContainer()
        ? Optional.of(ContainerId.from(caller.token().getContainer()))
        : Optional.empty();
  }

  private static WeftException notTheOwner() {
    return new WeftException(ErrorCode.ACCESS_DENIED, "The token is not for entering a container.");
  }

  private static void check(StartCommandRequest request) {
    if (request.getArgumentsCount() == 0) {
      throw WeftException.invalidRequest("There is no command.");
    }
    if (request.getSerializedSize() > MAX_REQUEST_BYTES) {
      throw WeftException.invalidRequest(
          "A command may have 24 KiB of arguments. Pipe a longer script to sh.");
    }
  }

  /** Completes with the launch, or once a call has been held for long enough. */
  private CompletableFuture<ContainerMilestones> afterLaunch(ContainerId id) {
    return loop.query(() -> containers.milestones(id))
        .thenCompose(progress -> held(progress.launched().copy(), null).thenApply(or -> progress));
  }

  private CompletableFuture<InputPosition> writeStdin(
      ContainerId id, WriteInputRequest request, InputPosition again) {
    Optional<ContainerAccess> running = launcher.access(id);
    if (running.isPresent()) {
      return held(running.get().writeStdin(request), again);
    }
    return afterLaunch(id)
        .thenCompose(
            progress ->
                launcher.access(id).isPresent() || !progress.launched().isDone()
                    ? CompletableFuture.completedFuture(again)
                    : held(progress.ended().thenApply(ended -> ResumableInput.CLOSED), again));
  }

  private StartCommandResponse start(
      ContainerId id, ContainerMilestones progress, StartCommandRequest request) {
    if (!progress.launched().isDone()) {
      throw WeftException.invalidRequest(id + " is still fetching its files. Try again later.");
    }
    ContainerAccess access =
        launcher
            .access(id)
            .orElseThrow(
                () -> new WeftException(ErrorCode.CONTAINER_NOT_FOUND, id + " is not running."));
    long command = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    synchronized (access) {
      if (runningIn(id) >= MAX_COMMANDS_PER_CONTAINER) {
        throw WeftException.invalidRequest(
            "%d further commands run in %s, which is the limit. End one of them."
                .formatted(MAX_COMMANDS_PER_CONTAINER, id));
      }
      try {
        sessions.put(command, new ExecSession(id, access, access.exec(request), workers));
      } catch (IOException e) {
        throw WeftException.invalidRequest(
            "Cannot start a command in " + id + ": " + FailureMessages.describe(e));
      }
    }
    loop.execute(() -> hangUpOnceLapsed(command));
    return StartCommandResponse.newBuilder().setCommand(command).build();
  }

  private long runningIn(ContainerId id) {
    return sessions.values().stream()
        .filter(session -> session.container().equals(id) && session.isRunning())
        .count();
  }

  private ExecSession session(ContainerId id, long command) {
    ExecSession session = sessions.get(command);
    if (session == null || !session.container().equals(id)) {
      throw new WeftException(
          ErrorCode.CONTAINER_NOT_FOUND,
          "The command was ended, since its NodeManager restarted or lost contact with this client.");
    }
    session.heardFromClient();
    return session;
  }

  private void hangUpOnceLapsed(long command) {
    ExecSession session = sessions.get(command);
    if (session != null && !session.hasLapsed()) {
      loop.after(LAPSE_CHECK_INTERVAL, () -> hangUpOnceLapsed(command));
    } else {
      hangUp(command);
    }
  }

  private void hangUp(long command) {
    Optional.ofNullable(sessions.remove(command)).ifPresent(ExecSession::hangUp);
  }

  private static <T> CompletableFuture<T> held(CompletableFuture<T> answer, @Nullable T otherwise) {
    return answer.completeOnTimeout(otherwise, LONGEST_HOLD.toMillis(), TimeUnit.MILLISECONDS);
  }
}
