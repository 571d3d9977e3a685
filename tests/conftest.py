import jax
import pytest
from hypothesis import settings

from jaxevo import hardware
from tests.helpers import unoptimised

jax.config.update("jax_numpy_rank_promotion", "raise")
jax.config.update("jax_numpy_dtype_promotion", "strict")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="module")
def free_compiled_programs():
    """Thousands of them would exhaust the process's memory maps."""
    yield
    jax.clear_caches()


@pytest.fixture(scope="module")
def quick_compiling():
    """For modules that check neither rounding nor much work."""
    with unoptimised():
        yield


@pytest.fixture
def accelerator_shapes(monkeypatch):
    """Shape programs as for a GPU, though they run here."""
    jax.clear_caches()
    monkeypatch.setattr(hardware, "on_cpu", lambda: False)
    yield
    jax.clear_caches()


@pytest.fixture
def compilations():
    """A list that grows by the function's name with each compilation."""
    names = []

    def listen(event, _seconds, fun_name="", **_):
        if event.endswith("backend_compile_duration"):
            names.append(fun_name)

    jax.monitoring.register_event_duration_secs_listener(listen)
    yield names
    jax.monitoring.unregister_event_duration_listener(listen)
