"""These commands list the lessons and the methods."""

import json
from argparse import Namespace
from typing import Any

from mllab.base.parameters import Choice, MethodChoice, Number, Parameter
from mllab.lessons.course import chapters
from mllab.model.method import Method
from mllab.schools.registry import methods


def list_lessons(arguments: Namespace) -> int:
    course = [(chapter.title, lesson) for chapter in chapters() for lesson in chapter.lessons]
    listed = [
        {
            "id": lesson.id,
            "title": lesson.title,
            "summary": lesson.summary,
            "scenes": len(lesson.scenes),
            "card": lesson.is_card,
            "chapter": chapter,
        }
        for chapter, lesson in course
    ]
    width = max(len(lesson.title) for _, lesson in course)
    lines = "\n".join(f"{lesson.id:<24} {lesson.title:<{width}}  {chapter}" for chapter, lesson in course)
    print(json.dumps(listed) if arguments.json else lines, file=arguments.out)
    return 0


def list_methods(arguments: Namespace) -> int:
    if arguments.json:
        print(json.dumps([_described(kind) for kind in methods()]), file=arguments.out)
        return 0
    for kind in methods():
        print(f"{kind.id:<15} {kind.school:<15} {', '.join(kind.tasks):<18} {kind.idea}")
        print(" " * 16 + " ".join(f"{name}={value}" for name, value in kind().settings().items()))
    return 0


def _described(kind: type[Method]) -> dict[str, Any]:
    def details(parameter: Parameter) -> dict[str, Any]:
        common = {"default": parameter.default, "help": parameter.help}
        if isinstance(parameter, Number):
            return common | {"least": parameter.least, "most": parameter.most, "auto": parameter.automatic}
        if isinstance(parameter, MethodChoice):
            return common | {"options": list(parameter.allowed(kind.tasks[0]))}
        return common | ({"options": list(parameter.options)} if isinstance(parameter, Choice) else {})

    parameters = {name: details(parameter) for name, parameter in kind.parameters().items()}
    return {
        "id": kind.id,
        "name": kind.name,
        "school": kind.school,
        "tasks": kind.tasks,
        "idea": kind.idea,
        "parameters": parameters,
    }
