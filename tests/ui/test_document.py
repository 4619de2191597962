import random

from textual import events
from textual.content import Content

from tests.ui.host import LINKS, Host, on_screen, strips
from tests.ui.pilot import User
from thales_tui.ui.transcript import block_parts
from thales_tui.ui.widgets.document import Code, Document, Markdown, Plain, link
from thales_tui.ui.widgets.page import Page

SIZE = (40, 8)
LONG = Markdown("".join(f"P{n} " + "some words " * (n % 9) + "\n\n" for n in range(3000)))


async def drag(pilot, start, end):
    await pilot.mouse_down(offset=start)
    pilot.app.post_message(events.MouseMove(None, *end, 0, 0, 1, False, False, False))
    await pilot.pause()
    await pilot.mouse_up(offset=end)


def style_of(document, text):
    return next(segment.style for strip in strips(document) for segment in strip if segment.text == text)


async def test_parts_can_be_added_replaced_and_cleared():
    document = Document([Plain("one")], empty="[b]Nothing yet")
    async with Host(document).run_test(size=SIZE):
        document.append(Content("two"))
        document.extend_last("**thr")
        document.extend_last("ee**")
        assert on_screen(document)[:4] == ["one", "two", "three", ""]
        document.replace_from(1, [Code("x = 1", "no-such-language")])
        assert on_screen(document)[:3] == ["one", " x = 1", ""]
        document.clear()
        assert on_screen(document)[3] == " " * 11 + "[b]Nothing yet"


async def test_a_long_page_comes_in_slices_and_is_searched_whole(monkeypatch):
    monkeypatch.setattr("thales_tui.ui.widgets.page.CHARACTERS_A_FRAME", 100)
    page, parts = Page(), [Markdown(f"Paragraph {number}") for number in range(40)]
    async with Host(page).run_test(size=SIZE) as pilot:
        page.sync("first", parts)
        assert page.part_count < 40
        await User(pilot).until(lambda: page.part_count == 40)
        page.sync("second", parts)
        assert page.find("Paragraph 39")


async def test_a_page_redraws_a_change_of_style_alone():
    page = Page()
    async with Host(page).run_test(size=SIZE):
        page.sync("same", [Content("one")])
        page.sync("same", [Content.styled("one", "bold")])
        assert style_of(page, "one").bold


async def test_an_edit_shows_its_old_and_new_text_apart():
    edit = {"type": "tool_use", "name": "edit", "input": {"path": "a.py", "old": "x\n" * 7, "new": "y"}}
    document = Document(list(block_parts(edit)))
    async with Host(document).run_test(size=(40, 12)):
        assert on_screen(document)[:9] == ["▸ edit a.py", *["  - x"] * 6, "    (+1 line)", "  + y"]


async def test_hostile_text_is_only_text():
    hostile = "[@click=app.quit]x[/] [/tmp/x] \x1b]0;t\x07 \u202e\ud800 [a](https://example.org)"
    document = Document([Markdown(hostile), Plain(hostile), Code(hostile, "python"), Content(hostile)])
    async with Host(document).run_test(size=(90, 8)):
        for line in on_screen(document)[:4]:
            assert "[@click=app.quit]x[/] [/tmp/x] \ufffd]0;t" in line
            assert line.isprintable()
        for segment in (segment for strip in strips(document) for segment in strip):
            assert not segment.style.link
            assert "@click" not in segment.style.meta


async def test_following_stops_on_scrolling_up_and_resumes_at_the_end():
    document = Document([LONG, Plain("tail")], follow=True)
    async with Host(document).run_test(size=SIZE) as pilot:
        document.extend_last("\nnew")
        assert on_screen(document)[-2:] == ["tail", "new"]
        await pilot.press("k")
        document.extend_last("\nnewer")
        assert on_screen(document)[-1] == "tail"
        assert not document.following
        await pilot.press("end")
        document.extend_last("\nnewest")
        assert on_screen(document)[-1] == "newest"
        assert document.scroll_y == document.max_scroll_y


async def test_scrolling_moves_by_real_rows_while_estimates_are_corrected():
    document = Document([LONG])
    async with Host(document).run_test(size=SIZE) as pilot:
        await pilot.press("G")
        assert "P2999 some words some words" in on_screen(document)
        for _ in range(100):
            before = on_screen(document)
            document.scroll_relative(y=-3)
            assert on_screen(document)[3:] == before[:-3]
        await pilot.press("g", "j", "j")
        assert on_screen(document)[0] == "P1 some words"


async def test_the_position_holds_on_resize_and_reload():
    document = Document([LONG, Plain("marker"), LONG])
    async with Host(document).run_test(size=SIZE) as pilot:
        document.scroll_to_part(1)
        for size in (17, 20), (100, 5):
            await pilot.resize_terminal(*size)
            assert on_screen(document)[0] == "marker"
        document.show([LONG, Plain("changed"), LONG], keep_position=True)
        assert on_screen(document)[0] == "changed"
        document.show([LONG])
        assert on_screen(document)[0] == "P0"


async def test_a_hidden_document_catches_up_and_auto_height_fits():
    document = Document(follow=True)
    document.display = False
    document.styles.height = "auto"
    document.styles.max_height = 5
    async with Host(document).run_test(size=SIZE) as pilot:
        document.append(Markdown("# a\nb"))
        document.display = True
        while document.size.height != 3:
            await pilot.pause()
        document.extend_last("\nc\nd\ne\nf")
        while not document.show_vertical_scrollbar:
            await pilot.pause()
        assert on_screen(document) == list("bcdef")


async def test_links_by_mouse_and_keyboard():
    line = Content.assemble(link("E1 verdict", "judge-3.md"), " x")
    document = Document([Markdown("漢 **E14** " + "." * 23 + " cycle 5"), line, Code("E501")], links=LINKS)
    app = Host(document)
    async with app.run_test(size=SIZE) as pilot:
        await pilot.click(offset=(4, 0))
        await pilot.click(offset=(12, 0))
        await pilot.press("enter", "]", "]", "enter", "]", "enter", "]", "[", "enter")
        assert app.followed == ["E14", "cycle 5", "judge-3.md", "judge-3.md"]


async def test_find_steps_through_what_is_shown_and_wraps_round():
    document = Document([Markdown("a **Big** cat"), LONG, Plain("the big cat[0]"), LONG])
    async with Host(document).run_test(size=SIZE):
        assert document.find("big cat")
        assert style_of(document, "Big").reverse
        assert document.find_next()
        assert "the big cat[0]" in on_screen(document)
        assert document.find_next()
        assert on_screen(document)[0] == "a Big cat"
        assert document.find_previous()
        assert style_of(document, "big cat").reverse
        assert not document.find("cat[1")
        assert not document.find("")


async def test_a_selection_copies_unwrapped_text_and_follows_no_link():
    text = "漢字 and a line long enough to wrap at this width"
    document = Document([LONG, Markdown(f"> {text}\n\nsee E14")], links=LINKS, follow=True)
    app = Host(document)
    async with app.run_test(size=SIZE) as pilot:
        await drag(pilot, (5, 4), (7, 7))
        document.append(LONG)
        await pilot.resize_terminal(60, 10)
        await pilot.press("ctrl+c")
        assert app.clipboard == f"{text[1:]}\n\nsee E14"
        assert not app.followed


async def test_a_drag_onto_the_border_selects_to_the_start_of_that_row():
    document = Document([LONG, Plain("first\nsecond")], follow=True)
    document.styles.border = ("round", "red")
    app = Host(document)
    async with app.run_test(size=SIZE) as pilot:
        await drag(pilot, (4, 6), (0, 5))
        assert app.screen.get_selected_text() == "first\nsec"


async def test_colours_follow_the_theme():
    document = Document([Content.styled("prober", "$role-prober"), Code("+a", "diff")])
    app = Host(document)
    async with app.run_test(size=SIZE) as pilot:
        for name in "thales-light", "ansi-dark", "thales-dark":
            before = style_of(document, "prober").color
            app.theme = name
            await pilot.pause()
            assert style_of(document, "prober").color != before


async def test_nothing_the_user_does_during_streaming_breaks_it():
    chance = random.Random(1)
    document = Document([LONG], links=LINKS, follow=True, empty="Nothing yet")
    app = Host(document)

    def point():
        return chance.randrange(app.size.width), chance.randrange(app.size.height)

    async with app.run_test(size=SIZE) as pilot:
        actions = [
            lambda: pilot.click(offset=point()),
            lambda: drag(pilot, point(), point()),
            lambda: pilot.press(chance.choice(["pageup", "j", "G", "]", "enter"])),
            lambda: pilot.resize_terminal(chance.choice([2, 5, 30, 70]), chance.choice([1, 4, 12])),
        ]
        for _ in range(24):
            document.extend_last(chance.choice(["E1 漢字 ", "\n```\n", "\n|a|b|\n|-|-|\n", "text\n" * 30]))
            await chance.choice(actions)()
            chance.choice([document.clear, document.find_next, lambda: document.find("t")])()
            app.screen.get_selected_text()
            assert len(on_screen(document)) == document.outer_size.height


async def test_a_long_search_goes_on_between_frames(monkeypatch):
    monkeypatch.setattr("thales_tui.ui.widgets.document.view.SEARCH_SLICE_SECONDS", -1)
    document = Document([*(Plain(f"line {number}") for number in range(30)), Plain("the needle")])
    async with Host(document).run_test(size=(40, 5)) as pilot:
        assert not document.find("needle")
        await User(pilot).sees("the needle")
