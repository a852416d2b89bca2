"""Commands that take another command after `--`."""

import click

_WRAPPED = "zero_memory.wrapped"


class WrappingCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_arguments = any(isinstance(parameter, click.Argument) for parameter in self.params)
        if "--" in args:
            cut = args.index("--")
            args, ctx.meta[_WRAPPED] = args[:cut], args[cut + 1 :]
        elif args and not takes_arguments and not args[0].startswith("-"):
            args, ctx.meta[_WRAPPED] = [], args
        asks_for_help = not set(args).isdisjoint(ctx.help_option_names)
        if not (ctx.meta.get(_WRAPPED) or asks_for_help or ctx.resilient_parsing):
            ctx.fail(f"Give the command after --, as in `{ctx.command_path} -- pytest`.")
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- COMMAND..."]


def wrapped_command() -> list[str]:
    return list(click.get_current_context().meta[_WRAPPED])
