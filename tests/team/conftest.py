import pytest
from support import world
from support.studies import gap_study


@pytest.fixture
def small_study(tmp_path, serve):
    """Writes a study of four questions, and gives it with its server."""
    server = serve()

    def write(**settings):
        return gap_study(tmp_path, server, world.questions(2), **settings)

    write.server = server
    return write
