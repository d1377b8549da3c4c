from lm_eval_tasks.tasks import table


def test_the_task_files_are_those_of_the_table():
    found = {
        path.relative_to(table.FOLDER).as_posix(): path.read_text()
        for path in table.FOLDER.glob("*/*.yaml")
    }
    assert found == table.files(), "run python -m lm_eval_tasks.tasks.table"
