from typer.testing import CliRunner

from geohaz.cli.main import app


def geohaz(*arguments):
    """Runs a command in this process, and returns what it printed."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output
